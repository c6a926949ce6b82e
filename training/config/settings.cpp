#include "training/config/settings.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "base/typed_text.h"
#include "training/config/presets.h"
#include "training/config/run_config.h"

namespace shahmat {
namespace {

// The value with each of its paths changed.
SettingValue with_paths(Setting::Paths kind, const SettingValue& value,
                        fs::path (*change)(const fs::path&)) {
  if (kind == Setting::Paths::None) return value;
  std::string paths;
  for (const std::string_view path :
       split(std::get<std::string>(value), kind == Setting::Paths::ColonSeparated ? ':' : '\0')) {
    if (!path.empty()) paths += concat(paths.empty() ? "" : ":", change(path).string());
  }
  return paths;
}

// What a run does that was stored without these keys, where the default would change it.
constexpr std::string_view kBeforeTheirKeys = R"(
gumbel.greed = 1
learner.steady_steps = 0
ladder.rungs = "none"
)";
// Before this key, the presets capped a run's games, so such a cap was not the user's wish.
constexpr std::string_view kFirstKeyWithoutCaps = "learner.rewarm_share";
constexpr std::array kEarlierPresetCaps{10.0, 30.0, 100.0, 500.0};

std::string preset_names() {
  std::vector<std::string_view> names;
  for (const Preset& known : presets()) names.push_back(known.name);
  return join(names, ", ");
}

std::string_view last_part(std::string_view key) { return split(key, '.').back(); }

// "lr" is near to "learning_rate", and "sims" to "simulations".
size_t name_distance(std::string_view typed, std::string_view name) {
  std::string initials;
  for (const std::string_view word : split(name, '_')) initials += word.front();
  const std::string_view stem = typed.substr(0, typed.size() - (typed.ends_with('s') ? 1 : 0));
  const bool abbreviates = typed == initials || (stem.size() >= 3 && name.starts_with(stem));
  return std::min<size_t>(edit_distance(typed, name), abbreviates ? 1 : SIZE_MAX);
}

}  // namespace

NamedSettings::NamedSettings(const std::string& name) {
  if (const Preset* preset = find_preset(name)) {
    source = "the preset " + name;
    toml = preset->toml;
    is_preset = true;
  } else if (fs::exists(name)) {
    source = name;
    toml = read_text_file(name, kMaxSettingsBytes);
  } else {
    throw InputError(in_quotes(name), " is neither a file nor a preset (", preset_names(), ")");
  }
}

Settings::Settings() {
  RunConfig defaults;
  for (const Setting& setting : declare_settings(defaults).settings)
    entries_[setting.key] = {setting.paths, setting.usual, "the defaults"};
}

Settings Settings::of_preset(const std::string& name) {
  Settings settings;
  settings.apply_named(NamedSettings(name));
  return settings;
}

Settings Settings::usual_for(const std::string& family, const std::string& source) {
  Settings settings = find_preset(family) != nullptr ? of_preset(family) : Settings();
  settings.set({"network.family", family, source}, Origin::Preset);
  return settings;
}

Settings Settings::stored_in(const fs::path& path) {
  const Assignments stored = read_stored_settings(path);
  Settings settings;
  settings.apply_toml(kBeforeTheirKeys, path, Origin::Stored);
  for (const Assignment& each : stored) {
    if (!settings.has(each.key))
      throw NewerFormatError(path.string(),
                             NewerFormatError("it has the setting " + in_quotes(each.key)));
    settings.set(each, Origin::Stored);
  }
  settings.lift_presets_cap(stored);
  return settings;
}

void Settings::apply(const SettingChoices& choices) {
  if (choices.config) apply_named(*choices.config);
  for (const std::string& text : choices.texts) apply_text(text);
  for (const Assignment& assignment : choices.assignments) set(assignment);
  if (choices.minutes || choices.positions) {
    set({"run.minutes", choices.minutes.value_or(0), "--minutes"});
    set({"run.positions", choices.positions.value_or(0), "--positions"});
  }
  if (choices.seed) set({"run.seed", *choices.seed, "--seed"});
}

void Settings::apply_named(const NamedSettings& named) {
  apply_toml(named.toml, named.source, named.is_preset ? Origin::Preset : Origin::User);
  if (!named.is_preset) lift_presets_cap(parse_settings(named.toml, named.source));
}

void Settings::lift_presets_cap(const Assignments& file) {
  // A file with so many was written by a run, or copied from the defaults.
  constexpr size_t kKeysOfAWholeConfig = 40;
  Entry& cap = entries_.at("run.disk_gb");
  const bool is_whole = file.size() >= kKeysOfAWholeConfig || cap.origin == Origin::Stored;
  if (!is_whole || find_key(file, kFirstKeyWithoutCaps) != nullptr ||
      std::ranges::count(kEarlierPresetCaps, std::get<double>(cap.value)) == 0) {
    return;
  }
  cap = {cap.paths, 0.0, cap.source};
  has_lifted_cap_ = true;
}

void Settings::apply_toml(std::string_view text, const std::string& source, Origin origin) {
  const Assignments all = parse_settings(text, source);
  const Assignment* base = find_key(all, "preset");
  if (base != nullptr) {
    const auto* name = std::get_if<std::string>(&base->value);
    if (name == nullptr || find_preset(*name) == nullptr) {
      throw InputError(base->source, ": ", toml_text(base->value), " is not a preset (",
                       preset_names(), ")");
    }
    apply_named(NamedSettings(*name));
  }
  // The preset that lists every key is a recipe like the rest, and leaves a run its budget, ladder
  // and jobs.
  const bool is_reference = origin == Origin::Preset && all.size() == entries_.size();
  for (const Assignment& each : all) {
    const std::string_view section = split(each.key, '.').front();
    if (is_reference && (section == "run" || section == "ladder" || section == "cluster")) continue;
    if (&each != base) set(each, origin);
  }
}

void Settings::apply_text(std::string_view assignment, const std::string& source) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos)
    throw InputError("--set needs KEY=VALUE, not ", in_quotes(assignment));
  const std::string key(trim(assignment.substr(0, equals)));
  std::string text(trim(assignment.substr(equals + 1)));
  // Single quotes that enclose others are the text's own, as in a shell command.
  if (text.size() >= 2 && ((text.front() == '"' && text.back() == '"') ||
                           (text.front() == '\'' && text.find('\'', 1) == text.size() - 1)))
    text = text.substr(1, text.size() - 2);

  SettingValue value = text;
  if (!std::holds_alternative<std::string>(entry_for(key, source).value)) {
    const std::string word = lower_case(unquoted(text));
    if (word == "true" || word == "false") value = word == "true";
    if (const auto number = parse_typed_number(word)) value = *number;
    if (const auto integer = parse_typed_integer(word)) value = *integer;
  }
  set({key, value, source});
}

Settings::Entry& Settings::entry_for(const std::string& key, const std::string& source) {
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  if (key.ends_with(".preset"))
    throw InputError(source, ": preset must come before the first [section] of a file");
  // A right name in a wrong section is nearer than a wrong name in the right one.
  const std::string typed = lower_case(key.substr(0, 100));
  const auto nearest = std::ranges::min_element(entries_, {}, [&](const auto& entry) {
    return 2 * name_distance(last_part(typed), last_part(entry.first)) +
           edit_distance(split(typed, '.').front(), split(entry.first, '.').front());
  });
  throw InputError(source, ": unknown key ", in_quotes(key), "; did you mean '", nearest->first,
                   "'?");
}

void Settings::set(Assignment assignment, Origin origin) {
  auto& [key, value, source] = assignment;
  Entry& entry = entry_for(key, source);
  if (const auto* integer = std::get_if<int64_t>(&value);
      integer != nullptr && std::holds_alternative<double>(entry.value)) {
    value = static_cast<double>(*integer);
  }
  if (const auto* number = std::get_if<double>(&value);
      number != nullptr && std::holds_alternative<int64_t>(entry.value) &&
      std::abs(*number) < 9e18 && *number == std::floor(*number)) {
    value = static_cast<int64_t>(*number);
  }
  if (value.index() != entry.value.index()) {
    constexpr std::array kTypes{"true or false", "a whole number", "a number", "text in quotes"};
    throw InputError(source, ": ", key, " must be ", kTypes[entry.value.index()], ", not ",
                     toml_text(value));
  }
  if (origin == Origin::User)
    value = with_paths(entry.paths, value,
                       [](const fs::path& path) { return fs::absolute(path).lexically_normal(); });
  entry = {entry.paths, std::move(value), source, origin};
}

Settings Settings::without_folders() const {
  Settings bare = *this;
  for (auto& [key, entry] : bare.entries_) {
    entry.value = with_paths(entry.paths, entry.value, [](const fs::path& path) {
      return (path.has_filename() ? path : path.parent_path()).filename();
    });
  }
  return bare;
}

void Settings::refuse(const std::string& key, std::string_view reason) const {
  const Entry& entry = entries_.at(key);
  throw InputError(entry.source, ": ", key, " is ", toml_text(entry.value), ": ", reason);
}

std::vector<std::string> Settings::keys_changed_from(const Settings& before) const {
  std::vector<std::string> keys;
  for (const auto& [key, entry] : entries_) {
    if (before.entries_.at(key).value != entry.value) keys.push_back(key);
  }
  return keys;
}

std::string Settings::changes_from(const Settings& before) const {
  std::string text;
  for (const std::string& key : keys_changed_from(before)) {
    text +=
        concat(text.empty() ? "" : ", ", key, " from ", toml_text(before.entries_.at(key).value),
               " to ", toml_text(entries_.at(key).value));
  }
  return text;
}

std::string Settings::to_toml(std::string_view section_left_out) const {
  std::string text;
  std::string_view section;
  for (const auto& [key, entry] : entries_) {
    const std::string_view next = split(key, '.').front();
    if (next == section_left_out) continue;
    if (next != section) {
      text += concat(text.empty() ? "[" : "\n[", next, "]\n");
      section = next;
    }
    text += concat(last_part(key), " = ", toml_text(entry.value), '\n');
  }
  return text;
}

std::string Settings::explained() const {
  RunConfig defaults;
  const Declarations list = declare_settings(defaults);
  std::string text =
      "# Every setting of a run, as `shahmat settings` prints them. Change one with --set "
      "KEY=VALUE.";
  for (const auto& [section, help] : list.sections) {
    text += concat("\n\n[", section, ']', help.empty() ? "" : " # ", help);
    for (const Setting& setting : list.settings) {
      if (!setting.key.starts_with(section + '.')) continue;
      const Entry& entry = entries_.at(setting.key);
      text += fmt::format(
          "\n{:<27} # {}{}{}", concat(last_part(setting.key), " = ", toml_text(entry.value)),
          setting.help, setting.range().empty() ? "" : " (" + setting.range() + ')',
          entry.value == setting.usual ? "" : fmt::format(". Set by {:?}", entry.source));
    }
  }
  return text;
}

}  // namespace shahmat
