#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

#include "base/files.h"

namespace shahmat {

// Every setting, by its dotted key. configs/sparse.toml defines the keys, their types and their
// defaults. Every refusal is an InputError that names where the value came from.
class Settings {
 public:
  using Value = std::variant<bool, int64_t, double, std::string>;

  Settings();

  void apply_preset_or_file(const std::string& name);
  void apply_file(const fs::path& path);
  // A run's own config. One from an earlier release goes on as it did there.
  void apply_stored(const fs::path& path);
  // A top-level `preset = "NAME"` is applied first.
  void apply_toml(std::string_view text, const std::string& source);
  // KEY=VALUE; text needs no quotes.
  void apply_assignment(std::string_view assignment);
  void set(const std::string& key, Value value, const std::string& source);

  bool flag(const std::string& key) const;
  int64_t integer(const std::string& key, int64_t least, int64_t most) const;
  double number(const std::string& key, double least, double most) const;
  std::string text(const std::string& key) const;
  [[noreturn]] void refuse(const std::string& key, std::string_view reason) const;

  std::string to_toml() const;
  // "KEY from OLD to NEW, ..."; empty if there are none.
  std::string changes_from(const Settings& before) const;

 private:
  struct Entry {
    Value value;
    std::string source;
  };

  Entry& entry_for(const std::string& key, const std::string& source);

  std::map<std::string, Entry> entries_;
};

}  // namespace shahmat
