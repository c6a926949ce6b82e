#include "rundir/settings_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/error.h"

namespace shahmat {
namespace {

// The parser limits the nesting of values, but not that of dotted keys.
constexpr int kMaxDots = 10000;
constexpr int kMaxKeyDepth = 8;
// A stored config lists every key in order, and this one has come last in every release.
constexpr std::string_view kLastKey = "window.value_lambda";

void add_table(const toml::table& table, const std::string& prefix, const std::string& source,
               Assignments& all) {
  for (const auto& [name, node] : table) {
    const std::string key = concat(prefix, name.str());
    const std::string place = concat(source, ": line ", node.source().begin.line);
    if (const auto* inner = node.as_table()) {
      if (std::ranges::count(prefix, '.') >= kMaxKeyDepth)
        throw InputError(place, ": its keys are nested past the limit of ", kMaxKeyDepth);
      add_table(*inner, key + ".", source, all);
    } else if (const auto* flag = node.as_boolean()) {
      all.push_back({key, flag->get(), place});
    } else if (const auto* integer = node.as_integer()) {
      all.push_back({key, integer->get(), place});
    } else if (const auto* number = node.as_floating_point()) {
      all.push_back({key, number->get(), place});
    } else if (const auto* text = node.as_string()) {
      all.push_back({key, text->get(), place});
    } else {
      throw InputError(place, ": ", in_quotes(key), " is not a number, text, true or false");
    }
  }
}

}  // namespace

Assignments parse_settings(std::string_view toml, const std::string& source) {
  if (std::ranges::count(toml, '.') > kMaxDots)
    throw InputError(source, ": it has more than the limit of ", kMaxDots, " dots");
  try {
    Assignments all;
    add_table(toml::parse(join(split_lines(toml), "\n")), "", source, all);
    return all;
  } catch (const toml::parse_error& error) {
    throw InputError(source, ": line ", error.source().begin.line, ": ", error.description());
  }
}

Assignments read_stored_settings(const fs::path& path) {
  try {
    const std::string text = read_text_file(path, kMaxSettingsBytes);
    Assignments all = parse_settings(text, path);
    if (find_key(all, kLastKey) == nullptr || !text.ends_with('\n'))
      throw InputError(path.string(), ": it is cut short");
    return all;
  } catch (const InputError& error) {
    throw InputError(
        "the run's settings are damaged: ", error.what(),
        ". Restore the file; or if there is an earlier one, delete it to go back to that");
  }
}

const Assignment* find_key(const Assignments& all, std::string_view key) {
  const auto found = std::ranges::find(all, key, &Assignment::key);
  return found == all.end() ? nullptr : &*found;
}

std::string toml_text(const SettingValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return concat(toml::value(*text));
  return std::visit([](const auto& plain) { return fmt::format("{}", plain); }, value);
}

}  // namespace shahmat
