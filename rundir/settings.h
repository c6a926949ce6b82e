#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/files.h"

namespace shahmat {

// Every setting, by its dotted key. configs/sparse.toml defines the keys, their types and their
// defaults. Every refusal is an InputError that names where the value came from.
class Settings {
 public:
  using Value = std::variant<bool, int64_t, double, std::string>;

  enum class Origin : uint8_t { Default, Preset, Stored, User };

  Settings();

  void apply_preset_or_file(const std::string& name);
  void apply_file(const fs::path& path);
  // A run's own config, which must be whole. One from an earlier release keeps its recipe, and one
  // from a later release throws NewerFormatError.
  void apply_stored(const fs::path& path);
  // A top-level `preset = "NAME"` is applied first.
  void apply_toml(std::string_view text, const std::string& source, Origin origin = Origin::User);
  // Those keys of the text that this release has, and that begin with one of the prefixes.
  void apply_part(std::string_view text, const std::string& source,
                  std::span<const std::string_view> prefixes);
  // KEY=VALUE; text needs no quotes.
  void apply_assignment(std::string_view assignment);
  void set(const std::string& key, Value value, const std::string& source,
           Origin origin = Origin::User);

  bool flag(const std::string& key) const;
  int64_t integer(const std::string& key, int64_t least, int64_t most) const;
  double number(const std::string& key, double least, double most) const;
  std::string text(const std::string& key) const;
  // Text that must be one of the options.
  std::string choice(const std::string& key, const std::vector<std::string_view>& options) const;
  // Where the value came from, in words.
  const std::string& source_of(const std::string& key) const { return entries_.at(key).source; }
  Origin origin_of(const std::string& key) const { return entries_.at(key).origin; }
  std::vector<std::string> keys_changed_from(const Settings& before) const;
  [[noreturn]] void refuse(const std::string& key, std::string_view reason) const;

  // Whether a file held a disk cap that an earlier release had set by default.
  bool has_lifted_cap() const { return has_lifted_cap_; }

  std::string to_toml(std::string_view section_left_out = "") const;
  // "KEY from OLD to NEW, ..."; empty if there are none.
  std::string changes_from(const Settings& before) const;

 private:
  struct Entry {
    Value value;
    std::string source;
    Origin origin = Origin::Default;
  };

  void lift_presets_cap(std::string_view text, const std::string& source);
  Entry& entry_for(const std::string& key, const std::string& source);

  std::map<std::string, Entry> entries_;
  bool has_lifted_cap_ = false;
};

}  // namespace shahmat
