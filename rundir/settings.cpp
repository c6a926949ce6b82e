#include "rundir/settings.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/typed_text.h"
#include "rundir/presets.h"

namespace shahmat {
namespace {

constexpr uint64_t kMaxConfigBytes = 1 << 20;
// The parser limits the nesting of values, but not that of dotted keys.
constexpr int kMaxDots = 10000;
constexpr int kMaxKeyDepth = 8;

// What a run does that was stored without these keys, where the default would change it.
constexpr std::string_view kBeforeTheirKeys = R"(
gumbel.greed = 1
learner.steady_steps = 0
)";
// A stored config lists every key in order, and this one has come last in every release.
constexpr std::string_view kLastKey = "window.value_lambda";
// Before this key, the presets capped a run's games, so such a cap was not the user's wish.
constexpr std::string_view kFirstKeyWithoutCaps = "learner.rewarm_share";
constexpr std::array kEarlierPresetCaps{10.0, 30.0, 100.0, 500.0};

using Visitor =
    std::function<void(const std::string& key, Settings::Value value, const std::string& source)>;

void visit_table(const toml::table& table, const std::string& prefix, const std::string& source,
                 const Visitor& visit) {
  for (const auto& [name, node] : table) {
    const std::string key = concat(prefix, name.str());
    const std::string place = concat(source, ": line ", node.source().begin.line);
    if (const auto* inner = node.as_table()) {
      if (std::ranges::count(prefix, '.') >= kMaxKeyDepth)
        throw InputError(place, ": its keys are nested past the limit of ", kMaxKeyDepth);
      visit_table(*inner, key + ".", source, visit);
    } else if (const auto* flag = node.as_boolean()) {
      visit(key, flag->get(), place);
    } else if (const auto* integer = node.as_integer()) {
      visit(key, integer->get(), place);
    } else if (const auto* number = node.as_floating_point()) {
      visit(key, number->get(), place);
    } else if (const auto* text = node.as_string()) {
      visit(key, text->get(), place);
    } else {
      throw InputError(place, ": ", in_quotes(key), " is not a number, text, true or false");
    }
  }
}

void visit_toml(std::string_view text, const std::string& source, const Visitor& visit) {
  if (std::ranges::count(text, '.') > kMaxDots)
    throw InputError(source, ": it has more than the limit of ", kMaxDots, " dots");
  try {
    visit_table(toml::parse(join(split_lines(text), "\n")), "", source, visit);
  } catch (const toml::parse_error& error) {
    throw InputError(source, ": line ", error.source().begin.line, ": ", error.description());
  }
}

std::set<std::string, std::less<>> keys_in(std::string_view text, const std::string& source) {
  std::set<std::string, std::less<>> keys;
  visit_toml(text, source,
             [&](const std::string& key, const auto& /*value*/, const auto& /*place*/) {
               keys.insert(key);
             });
  return keys;
}

const Preset* find_preset(std::string_view name) {
  const auto found = std::ranges::find(presets(), name, &Preset::name);
  return found == presets().end() ? nullptr : &*found;
}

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

std::string toml_text(const Settings::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return concat(toml::value(*text));
  return std::visit([](const auto& plain) { return fmt::format("{}", plain); }, value);
}

}  // namespace

Settings::Settings() {
  visit_toml(find_preset("sparse")->toml, "the defaults",
             [&](const std::string& key, Value value, const std::string& /*source*/) {
               entries_[key] = {std::move(value), "the defaults"};
             });
}

void Settings::apply_preset_or_file(const std::string& name) {
  if (const Preset* preset = find_preset(name)) {
    apply_toml(preset->toml, "the preset " + name, Origin::Preset);
  } else if (fs::exists(name)) {
    apply_file(name);
  } else {
    throw InputError(in_quotes(name), " is neither a file nor a preset (", preset_names(), ")");
  }
}

void Settings::apply_file(const fs::path& path) {
  const std::string text = read_text_file(path, kMaxConfigBytes);
  apply_toml(text, path);
  lift_presets_cap(text, path);
}

void Settings::apply_stored(const fs::path& path) {
  std::string text;
  std::set<std::string, std::less<>> keys;
  try {
    text = read_text_file(path, kMaxConfigBytes);
    keys = keys_in(text, path);
    if (!keys.contains(kLastKey) || !text.ends_with('\n'))
      throw InputError(path.string(), ": it is cut short");
  } catch (const InputError& error) {
    throw InputError(
        "the run's settings are damaged: ", error.what(),
        ". Restore the file; or if there is an earlier one, delete it to go back to that");
  }
  for (const std::string& key : keys) {
    if (!entries_.contains(key))
      throw NewerFormatError(path.string(),
                             NewerFormatError("it has the setting " + in_quotes(key)));
  }
  apply_toml(kBeforeTheirKeys, path, Origin::Stored);
  apply_toml(text, path, Origin::Stored);
  lift_presets_cap(text, path);
}

void Settings::lift_presets_cap(std::string_view text, const std::string& source) {
  // A file with so many was written by a run, or copied from the defaults.
  constexpr size_t kKeysOfAWholeConfig = 40;
  const double cap = std::get<double>(entries_.at("run.disk_gb").value);
  if (std::ranges::count(kEarlierPresetCaps, cap) == 0) return;
  const std::set<std::string, std::less<>> keys = keys_in(text, source);
  const bool is_whole =
      keys.size() >= kKeysOfAWholeConfig || origin_of("run.disk_gb") == Origin::Stored;
  if (!is_whole || keys.contains(kFirstKeyWithoutCaps)) return;
  set("run.disk_gb", 0.0, source, Origin::Default);
  has_lifted_cap_ = true;
}

void Settings::apply_toml(std::string_view text, const std::string& source, Origin origin) {
  visit_toml(text, source, [&](const std::string& key, Value value, const std::string& place) {
    if (key != "preset") return;
    const auto* name = std::get_if<std::string>(&value);
    if (name == nullptr || find_preset(*name) == nullptr)
      throw InputError(place, ": ", toml_text(value), " is not a preset (", preset_names(), ")");
    apply_preset_or_file(*name);
  });
  visit_toml(text, source, [&](const std::string& key, Value value, const std::string& place) {
    if (key != "preset") set(key, std::move(value), place, origin);
  });
}

void Settings::apply_part(std::string_view text, const std::string& source,
                          std::span<const std::string_view> prefixes) {
  visit_toml(text, source, [&](const std::string& key, Value value, const std::string& place) {
    const auto begins_key = [&](std::string_view prefix) { return key.starts_with(prefix); };
    if (entries_.contains(key) && std::ranges::any_of(prefixes, begins_key))
      set(key, std::move(value), place, Origin::Preset);
  });
}

void Settings::apply_assignment(std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos)
    throw InputError("--set needs KEY=VALUE, not ", in_quotes(assignment));
  const std::string key(trim(assignment.substr(0, equals)));
  std::string text(trim(assignment.substr(equals + 1)));
  // Single quotes that enclose others are the text's own, as in a shell command.
  if (text.size() >= 2 && ((text.front() == '"' && text.back() == '"') ||
                           (text.front() == '\'' && text.find('\'', 1) == text.size() - 1)))
    text = text.substr(1, text.size() - 2);

  Value value = text;
  if (!std::holds_alternative<std::string>(entry_for(key, "--set").value)) {
    const std::string word = lower_case(unquoted(text));
    if (word == "true" || word == "false") value = word == "true";
    if (const auto number = parse_typed_number(word)) value = *number;
    if (const auto integer = parse_typed_integer(word)) value = *integer;
  }
  set(key, value, "--set");
}

Settings::Entry& Settings::entry_for(const std::string& key, const std::string& source) {
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  // A right name in a wrong section is nearer than a wrong name in the right one.
  const std::string typed = lower_case(key.substr(0, 100));
  const auto nearest = std::ranges::min_element(entries_, {}, [&](const auto& entry) {
    return 2 * name_distance(last_part(typed), last_part(entry.first)) +
           edit_distance(split(typed, '.').front(), split(entry.first, '.').front());
  });
  throw InputError(source, ": unknown key ", in_quotes(key), "; did you mean '", nearest->first,
                   "'?");
}

void Settings::set(const std::string& key, Value value, const std::string& source, Origin origin) {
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
  entry = {std::move(value), source, origin};
}

bool Settings::flag(const std::string& key) const { return std::get<bool>(entries_.at(key).value); }

int64_t Settings::integer(const std::string& key, int64_t least, int64_t most) const {
  const int64_t value = std::get<int64_t>(entries_.at(key).value);
  if (value < least || value > most) refuse(key, concat("it must be from ", least, " to ", most));
  return value;
}

double Settings::number(const std::string& key, double least, double most) const {
  const double value = std::get<double>(entries_.at(key).value);
  if (std::isnan(value) || value < least || value > most)
    refuse(key, concat("it must be from ", least, " to ", most));
  return value;
}

std::string Settings::text(const std::string& key) const {
  return std::get<std::string>(entries_.at(key).value);
}

std::string Settings::choice(const std::string& key,
                             const std::vector<std::string_view>& options) const {
  const std::string value = text(key);
  if (std::ranges::count(options, value) > 0) return value;
  if (origin_of(key) == Origin::Stored)
    throw NewerFormatError(source_of(key), NewerFormatError(concat(key, " is ", in_quotes(value))));
  const std::vector<std::string_view> others(options.begin(), options.end() - 1);
  refuse(key, concat("it must be ", join(others, ", "), " or ", options.back()));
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

}  // namespace shahmat
