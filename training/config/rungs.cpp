#include "training/config/rungs.h"

#include <ranges>

#include "base/error.h"
#include "base/typed_text.h"
#include "training/config/presets.h"

namespace shahmat {
namespace {

// Only the first one's place is measured. A rung that comes too soon loses its match, and is tried
// again.
constexpr auto kAutomaticRungs = std::to_array<std::string_view>({
    "sparse width=256 at=9e7",
    "sparse width=512 at=5e8",
});
constexpr auto kAutomaticDeepRungs = std::to_array<std::string_view>({
    "pieces at=5e6",
    "consumer-gpu at=4e8",
    "h100 at=2e9",
});
constexpr size_t kMostRungs = 32;

// No preset changes these for a rung: they say what the run is for, and where it runs.
bool belongs_to_the_run(std::string_view key) {
  constexpr auto kPrefixes = std::to_array<std::string_view>(
      {"run.", "cluster.", "ladder.", "warm_start.", "rating.", "selfplay.chess960_share",
       "selfplay.start_", "selfplay.syzygy", "selfplay.batch", "selfplay.pause_minutes",
       "window.held_out_share", "window.teacher_share", "learner.threads", "learner.precision",
       "learner.max_backlog_seconds", "learner.lost_rank_seconds"});
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return key.starts_with(prefix); });
}

std::string family_of(const Settings& settings) {
  return std::get<std::string>(settings.value_of("network.family"));
}

void copy_key(const std::string& key, const Settings& from, Settings& to) {
  to.set({key, from.value_of(key), from.source_of(key)}, from.origin_of(key));
}

Settings with_recipe_of(const Settings& recipe, const Settings& run) {
  Settings settings = run;
  for (const std::string& key : recipe.keys_changed_from(run)) {
    if (!belongs_to_the_run(key)) copy_key(key, recipe, settings);
  }
  return settings;
}

void assign(const Rung& rung, Settings& settings) {
  for (const std::string& text : rung.assignments) {
    const std::string key(split(text, '=').front());
    if (belongs_to_the_run(key)) throw InputError(key, " is the whole run's, and not a rung's");
    settings.apply_text(text, "ladder.rungs");
  }
}

bool is_automatic(const Rung& rung) { return std::ranges::count(kAutomaticRungs, rung.text) > 0; }

}  // namespace

Rung::Rung(std::string_view whole) {
  const std::vector<std::string_view> words = split_words(whole);
  if (words.empty()) throw InputError("a rung is empty");
  text = join(words);
  preset = words[0];
  if (parse_typed_integer(preset))
    throw InputError("a comma begins another rung, so write a number as 1e6 or 1000000");
  if (find_preset(preset) == nullptr)
    throw InputError("a rung begins with a preset, such as sparse, not ", in_quotes(preset));
  for (const std::string_view word : std::span(words).subspan(1)) {
    const std::vector<std::string_view> parts = split(word, '=');
    if (parts.size() != 2) throw InputError("a rung takes KEY=VALUE, not ", in_quotes(word));
    if (parts[0] != "at") {
      assignments.push_back(
          concat(parts[0].find('.') == std::string::npos ? "network." : "", word));
      continue;
    }
    const int64_t positions = parse_typed_integer(parts[1]).value_or(-1);
    if (positions < 0)
      throw InputError("at= takes a number of positions, not ", in_quotes(parts[1]));
    start = positions;
  }
}

std::vector<Rung> rungs_of(const LadderOptions& ladder, bool has_gpu) {
  if (ladder.rungs == "none") return {};
  std::vector<std::string_view> texts = split(ladder.rungs, ',');
  if (ladder.is_automatic()) {
    texts.assign(kAutomaticRungs.begin(), kAutomaticRungs.end());
    if (ladder.deep && has_gpu)
      texts.insert(texts.end(), kAutomaticDeepRungs.begin(), kAutomaticDeepRungs.end());
  }
  if (texts.size() > kMostRungs) throw InputError("a ladder has at most ", kMostRungs, " rungs");
  return {texts.begin(), texts.end()};
}

void check_rungs(const Settings& run) {
  const RunConfig config(run);
  if (config.shape.family->is_users_code) {
    if (config.ladder.rungs != "none") run.refuse("ladder.rungs", "a module has no ladder");
    if (config.warm_start.is_wanted())
      run.refuse("warm_start.sparse_minutes", "a module has no warm start");
  }
  if (config.ladder.is_automatic()) return;
  try {
    std::string below = describe(config.shape);
    for (const Rung& rung : rungs_of(config.ladder, true)) {
      const Architecture shape = RunConfig(settings_on(rung, run)).shape;
      if (shape.family->is_users_code) throw InputError("a module cannot be a rung");
      const std::string network = describe(shape);
      if (std::exchange(below, network) == network)
        throw InputError(in_quotes(rung.text), " is a ", network, ", like the network before it");
    }
  } catch (const InputError& error) {
    run.refuse("ladder.rungs", error.what());
  }
}

Settings settings_on(const Rung& rung, const Settings& run) {
  const Settings preset = Settings::of_preset(rung.preset);
  Settings settings = with_recipe_of(preset, run);
  // What a user has set outranks the automatic ladder's choices, but not the user's own rung.
  if (is_automatic(rung)) assign(rung, settings);
  // Another preset of the run's family is a recipe for another size, and is taken whole.
  if (family_of(preset) != family_of(run) || rung.preset == family_of(run)) {
    for (const std::string& key : run.keys_changed_from(Settings::usual_for(family_of(run)))) {
      if (!key.starts_with("network.")) copy_key(key, run, settings);
    }
  }
  // It has a base only if it is built on one.
  settings.set({"network.sparse_width", int64_t{0}, "ladder.rungs"}, Settings::Origin::Preset);
  if (!is_automatic(rung)) assign(rung, settings);
  return settings;
}

std::optional<Architecture> warm_start_shape(const RunConfig& config) {
  const auto& base_of = config.shape.family->base_of;
  const Architecture shape =
      (base_of ? base_of(config.shape) : std::nullopt).value_or(RunConfig().shape);
  return shape == config.shape ? std::nullopt : std::optional(shape);
}

bool is_in_warm_start(const RunConfig& config, const Architecture& present,
                      std::span<const Attempt> attempts) {
  const auto led_here = [&](const Attempt& attempt) {
    return attempt.took_over() && attempt.network == describe(present);
  };
  return present == warm_start_shape(config) && std::ranges::none_of(attempts, led_here);
}

Settings settings_with(const Architecture& present, const Settings& run,
                       std::span<const Attempt> attempts) {
  const RunConfig config(run);
  if (present == config.shape || present.family->is_users_code) return run;
  Settings settings = with_recipe_of(Settings::usual_for(present.family->name), run);
  for (const Attempt& attempt : attempts) {
    if (attempt.took_over() && attempt.network == describe(present))
      settings = attempt.rung.empty() ? run : settings_on(Rung(attempt.rung), run);
  }
  set_shape(settings, present, "the ladder");
  return settings;
}

}  // namespace shahmat
