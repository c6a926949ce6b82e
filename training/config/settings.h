#pragma once

#include <map>
#include <optional>

#include "training/config/setting.h"

namespace shahmat {

// A preset or a file. A file is read here, once, since it may be a pipe.
struct NamedSettings {
  // Throws InputError if `name` is neither, or cannot be read.
  explicit NamedSettings(const std::string& name);

  std::string source, toml;
  bool is_preset = false;
};

// What a user asks for, on top of what a run has stored. Later members win.
struct SettingChoices {
  std::optional<NamedSettings> config{};
  std::vector<std::string> texts{};  // KEY=VALUE; text needs no quotes
  Assignments assignments{};
  // The budget. Either replaces both.
  std::optional<double> minutes{};
  std::optional<int64_t> positions{};
  std::optional<int64_t> seed{};
  bool has_model = false;  // of the user's own, to train
};

// The value of every key of setting_list.cpp, and where it came from. Types are checked here, and
// ranges by RunConfig. Every refusal is an InputError that names the value's source.
class Settings {
 public:
  enum class Origin : uint8_t { Default, Preset, Stored, User };

  Settings();
  static Settings of_preset(const std::string& name);
  // The preset of that name if there is one, or else the defaults.
  static Settings usual_for(const std::string& family, const std::string& source = "the family");
  // A run's own config. One from an earlier release keeps its recipe, and one from a later release
  // throws NewerFormatError.
  static Settings stored_in(const fs::path& path);

  void apply(const SettingChoices& choices);
  // A top-level `preset = "NAME"` is applied first.
  void apply_toml(std::string_view text, const std::string& source, Origin origin = Origin::User);
  // KEY=VALUE
  void apply_text(std::string_view assignment, const std::string& source = "--set");
  // A user's paths are made absolute, since a run may go on from another folder.
  void set(Assignment assignment, Origin origin = Origin::User);

  bool has(const std::string& key) const { return entries_.contains(key); }
  const SettingValue& value_of(const std::string& key) const { return entries_.at(key).value; }
  const std::string& source_of(const std::string& key) const { return entries_.at(key).source; }
  Origin origin_of(const std::string& key) const { return entries_.at(key).origin; }
  [[noreturn]] void refuse(const std::string& key, std::string_view reason) const;

  // Whether a file held a disk cap that an earlier release had set by default.
  bool has_lifted_cap() const { return has_lifted_cap_; }

  // For a network's record of what made it, since networks are passed around.
  Settings without_folders() const;
  std::string to_toml(std::string_view section_left_out = "") const;
  // The same with each key's help and range, and the source of each value that is not the default.
  std::string explained() const;
  std::vector<std::string> keys_changed_from(const Settings& before) const;
  // "KEY from OLD to NEW, ..."; empty if there are none.
  std::string changes_from(const Settings& before) const;

 private:
  struct Entry {
    Setting::Paths paths;
    SettingValue value;
    std::string source;
    Origin origin = Origin::Default;
  };

  void apply_named(const NamedSettings& named);
  void lift_presets_cap(const Assignments& file);
  Entry& entry_for(const std::string& key, const std::string& source);

  std::map<std::string, Entry> entries_;
  bool has_lifted_cap_ = false;
};

}  // namespace shahmat
