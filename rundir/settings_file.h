#pragma once

#include <variant>

#include "base/files.h"

// Settings as TOML, whatever their keys.
namespace shahmat {

constexpr uint64_t kMaxSettingsBytes = 1 << 20;

using SettingValue = std::variant<bool, int64_t, double, std::string>;

struct Assignment {
  std::string key;  // dotted
  SettingValue value;
  std::string source;  // for messages: a flag, or a file and its line
};
using Assignments = std::vector<Assignment>;

// These throw InputError.
Assignments parse_settings(std::string_view toml, const std::string& source);
// A run's own config, which must be whole.
Assignments read_stored_settings(const fs::path& path);

const Assignment* find_key(const Assignments& all, std::string_view key);
std::string toml_text(const SettingValue& value);

}  // namespace shahmat
