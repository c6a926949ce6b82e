#include "training/run/run_settings.h"

#include <random>

#include "base/error.h"
#include "base/host/writing.h"
#include "training/config/presets.h"

namespace shahmat {
namespace {

Settings usual_for(const Network& network) {
  return Settings::usual_for(network.shape.family->name, "--init");
}

// Null unless the user names one.
const Family* chosen_family(const SettingChoices& choices) {
  Settings given;
  given.apply(choices);
  if (given.origin_of("network.family") != Settings::Origin::User) return nullptr;
  return find_family(std::get<std::string>(given.value_of("network.family")));
}

bool sets_shape(const SettingChoices& choices) {
  Settings given;
  given.apply(choices);
  return std::ranges::any_of(families(), [&](const Family* family) {
    return given.origin_of("network.family") == Settings::Origin::User ||
           std::ranges::any_of(family->settings, [&](const Family::Setting& own) {
             return given.origin_of("network." + own.name) == Settings::Origin::User;
           });
  });
}

// With other targets or losses than its own, a trained network drifts away from its best.
Settings suited_to(const Network& parent) {
  constexpr auto kWhatItLearns =
      std::to_array<std::string_view>({"search.", "gumbel.", "puct.", "window.value_lambda",
                                       "learner.value_weight", "learner.moves_left_weight"});
  Settings settings = usual_for(parent);
  for (const Assignment& each :
       parse_settings(parent.provenance.settings, "the settings of --init")) {
    const auto begins_key = [&](std::string_view prefix) { return each.key.starts_with(prefix); };
    if (settings.has(each.key) && std::ranges::any_of(kWhatItLearns, begins_key))
      settings.set(each, Settings::Origin::Preset);
  }
  return settings;
}

void note_inherited(const Network& parent, const SettingChoices& choices, const Settings& asked,
                    const Notify& notify) {
  Settings without = usual_for(parent);
  without.apply(choices);
  without.set({"ladder.rungs", asked.value_of("ladder.rungs"), "--init"});
  if (const std::string changes = asked.changes_from(without); !changes.empty())
    notify("as for the network of --init, unless you set them: " + changes);
}

void note_unread_keys(const Settings& settings, const Notify& notify) {
  const Family* family = find_family(std::get<std::string>(settings.value_of("network.family")));
  if (family == nullptr) return;
  for (const std::string& key : settings.keys_changed_from(Settings())) {
    const auto is_key = [&](const Family::Setting& own) { return key == "network." + own.name; };
    if (key.starts_with("network.") && key != "network.family" &&
        settings.origin_of(key) == Settings::Origin::User &&
        std::ranges::none_of(family->settings, is_key)) {
      notify(concat(key, " has no effect, since network.family is ", family->name));
    }
  }
}

Settings with_shape_of(const Network& init, const Settings& asked) {
  Settings settings = asked;
  const Family* family = find_family(std::get<std::string>(asked.value_of("network.family")));
  std::optional<Network> built;
  if (family != nullptr && family != init.shape.family)
    built = built_on(init, RunConfig(asked).shape);
  set_shape(settings, built ? built->shape : init.shape, "--init");
  const bool is_other_family =
      asked.value_of("network.family") != settings.value_of("network.family");
  for (const std::string& key : settings.keys_changed_from(asked)) {
    if (asked.origin_of(key) == Settings::Origin::User || is_other_family) {
      asked.refuse(is_other_family ? "network.family" : key,
                   concat("but the network of --init is a ", describe(init.shape),
                          ", and keeps its shape. To teach a network of another shape, give it as "
                          "--teacher to learn --data"));
    }
  }
  return settings;
}

void check_same_shape(const RunDirectory& run, const Architecture& stored,
                      const Architecture& wanted) {
  if (stored == wanted) return;
  Settings before;
  set_shape(before, stored, "the run");
  Settings after = before;
  if (stored.family == wanted.family) set_shape(after, wanted, "the flags");
  after.set({"network.family", wanted.family->name, "the flags"});
  throw InputError(run.root().string(), " trains a ", describe(stored),
                   " network, which cannot become a ", describe(wanted), " (",
                   after.changes_from(before), "): use another --run");
}

bool has_seed(const Settings& settings) {
  const auto seed = static_cast<uint64_t>(std::get<int64_t>(settings.value_of("run.seed")));
  return seed != RunConfig::kNoSeed;
}

bool inherits_from(const Network& init, const SettingChoices& choices) {
  const Family* family = choices.config ? nullptr : chosen_family(choices);
  return family == nullptr || family == init.shape.family;
}

// Of a new run, before the user's choices.
Settings starting_preset(const SettingChoices& choices, bool on_gpu,
                         const std::optional<Network>& init, bool has_data) {
  if (choices.has_model && !init) return Settings::of_preset(on_gpu ? "module" : "module-cpu");
  if (init && inherits_from(*init, choices)) return suited_to(*init);
  if (choices.config) return {};
  if (const Family* family = chosen_family(choices))
    return Settings::usual_for(family->name, "--set");
  if (!on_gpu) return {};
  return Settings::of_preset(has_data || sets_shape(choices) ? kDeepPreset : kGpuPreset);
}

void apply_choices(Settings& settings, const SettingChoices& choices) {
  const SettingValue stored_seed = settings.value_of("run.seed");
  settings.apply(choices);
  if (choices.has_model) settings.set({"network.family", std::string("module"), "the model"});
  if (!has_seed(settings) && settings.value_of("run.seed") != stored_seed)
    settings.set({"run.seed", stored_seed, "the run"});
}

}  // namespace

Settings seeded(Settings settings) {
  if (!has_seed(settings)) settings.set({"run.seed", int64_t{std::random_device()()}, "chance"});
  return settings;
}

Settings resolve_settings(const std::optional<fs::path>& stored, const SettingChoices& choices,
                          bool on_gpu, const std::optional<Network>& init, const Notify& notify,
                          bool has_data) {
  Settings asked =
      stored ? Settings::stored_in(*stored) : starting_preset(choices, on_gpu, init, has_data);
  apply_choices(asked, choices);
  // Whoever chooses a new run's network gets that one, unless they ask for a ladder too.
  if (!stored && (init || sets_shape(choices)) &&
      asked.origin_of("ladder.rungs") != Settings::Origin::User) {
    asked.set({"ladder.rungs", std::string("none"), init ? "--init" : "the choice of a network"},
              Settings::Origin::Preset);
  }
  if (notify) note_unread_keys(asked, notify);
  if (!init) return asked;
  if (!stored && inherits_from(*init, choices)) note_inherited(*init, choices, asked, notify);
  const Settings settings = with_shape_of(*init, asked);
  const bool is_built_on =
      std::get<std::string>(settings.value_of("network.family")) != init->shape.family->name;
  const std::string changes = settings.changes_from(asked);
  if (choices.config && !changes.empty() && !is_built_on)
    notify("the network of --init keeps its shape: " + changes);
  return settings;
}

bool differs_from_stored(const Settings& settings, const RunDirectory& run) {
  const auto stored = run.newest_config();
  return !stored || read_text_file(*stored, kMaxSettingsBytes) != settings.to_toml();
}

void store_settings(const Settings& settings, const RunDirectory& run, const Notify& notify) {
  const auto stored = run.newest_config();
  const std::string changes = stored ? settings.changes_from(Settings::stored_in(*stored)) : "";
  const fs::path path = run.next_config();
  write_atomically(path, settings.to_toml());
  if (settings.has_lifted_cap() && RunConfig(settings).learner.disk_gb == 0)
    notify(
        "an earlier release's default run.disk_gb is lifted, so no games are deleted. Set it again "
        "if you want it");
  if (!changes.empty()) notify(concat("recorded in ", path.string(), ": ", changes));
}

void check_keeps_shape(const RunDirectory& run, const Architecture& wanted) {
  if (const auto stored = run.newest_config(); stored && !run.list_checkpoints().empty())
    check_same_shape(run, RunConfig(Settings::stored_in(*stored)).shape, wanted);
}

}  // namespace shahmat
