#include "training/config/run_config.h"

#include <algorithm>

#include "base/error.h"
#include "engine/notation/fen.h"

namespace shahmat {
namespace {

void check_range(const Setting& setting, const Settings& settings) {
  const SettingValue& value = settings.value_of(setting.key);
  if (setting.admits(value)) return;
  if (!setting.choices.empty() && settings.origin_of(setting.key) == Settings::Origin::Stored) {
    throw NewerFormatError(settings.source_of(setting.key),
                           NewerFormatError(concat(setting.key, " is ", toml_text(value))));
  }
  settings.refuse(setting.key, "it must be " + setting.range());
}

// Gives an InputError of `check` the key, its value and its source.
void check_key(const Settings& settings, const std::string& key,
               const std::function<void()>& check) {
  try {
    check();
  } catch (const InputError& error) {
    settings.refuse(key, error.what());
  }
}

}  // namespace

double Schedule::share_allowed(double budget_spent) const {
  const double left = decay_share > 0 ? std::min(1.0, (1 - budget_spent) / decay_share) : 1;
  return std::lerp(final_rate_share, 1.0, left);
}

double Schedule::next_share(double share, double budget_spent, double earlier_steps) const {
  const double rise = rewarm_share > 0 ? 1 / (rewarm_share * (earlier_steps + 1)) : 1;
  return std::min(share + rise, share_allowed(budget_spent));
}

double Schedule::full_rate(uint64_t step, double inherited_steps) const {
  const double warmth =
      std::min(1.0, static_cast<double>(step + 1) / static_cast<double>(warmup_steps + 1));
  // A long run has more to remember, and each noisy batch should move it less.
  const double all_steps = static_cast<double>(step) + inherited_steps;
  const double age = steady_steps > 0 ? all_steps / static_cast<double>(steady_steps) : 1;
  return learning_rate * warmth / std::sqrt(std::max(age, 1.0));
}

void LearnerOptions::check_ranks(int ranks) const {
  if (batch < 2 * accumulation * ranks) {
    throw InputError("a learner.batch of ", batch, " is too small for ", ranks,
                     ranks == 1 ? " rank" : " ranks", " with a learner.accumulation of ",
                     accumulation);
  }
}

RunConfig::RunConfig(const Settings& settings) {
  for (const Setting& setting : declare_settings(*this).settings) {
    check_range(setting, settings);
    setting.store(settings.value_of(setting.key));
  }
  const Family& chosen = *find_family(family);
  shape = Architecture(chosen);
  Architecture::Values own;
  std::string blamed = "network.family";  // for sizes that do not fit together
  for (const Family::Setting& setting : chosen.settings) {
    const std::string key = "network." + setting.name;
    own[setting.name] = network.at(setting.name);
    check_key(settings, key, [&] { shape = Architecture(chosen, own); });
    if (settings.origin_of(key) == Settings::Origin::User) blamed = key;
  }
  check_key(settings, blamed, [&] { check_shape(shape); });
  check_key(settings, "learner.accumulation", [&] { learner.check_ranks(1); });
  check_key(settings, "selfplay.start_fen", [&] {
    if (start_fen.empty()) return;
    if (Game(worker.games.start.emplace(parse_fen(start_fen))).ending() != Ending::None)
      throw InputError("the game is over there");
  });
  if ((warm_start.sparse_minutes > 0) != (warm_start.learn_minutes > 0)) {
    settings.refuse("warm_start.learn_minutes",
                    "it and warm_start.sparse_minutes must both be 0, or both be more");
  }
}

void set_shape(Settings& settings, const Architecture& shape, const std::string& source) {
  settings.set({"network.family", shape.family->name, source});
  for (const Family::Setting& setting : shape.family->settings) {
    SettingValue value = int64_t{shape[setting.name]};
    if (!setting.choices.empty()) value = std::string(setting.choices[shape[setting.name]]);
    settings.set({"network." + setting.name, value, source});
  }
}

}  // namespace shahmat
