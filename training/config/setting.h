#pragma once

#include <algorithm>

#include "rundir/settings_file.h"

namespace shahmat {

// One key of a run's settings, tied to the field that it sets.
struct Setting {
  enum class Paths : uint8_t { None, One, ColonSeparated };

  std::string key;
  SettingValue usual;  // what the field held when it was declared
  std::string help;
  std::function<void(const SettingValue&)> store;
  double least = 0, most = 0;               // of a number
  std::vector<std::string_view> choices{};  // of text; any if there are none
  // Its default was tuned for the default network, so a preset for another states its own.
  bool is_tuned = false;
  Paths paths = Paths::None;  // that its text names

  bool admits(const SettingValue& value) const;
  // "from 1 to 60", "gumbel or puct"; empty if any value of its type will do.
  std::string range() const;
};

// The double with the same shortest digits: 0.8, and not 0.800000011920929.
double as_written(float number);

class Declarations {
 public:
  struct Section {
    std::string name, help;
  };

  void section(std::string name, std::string help = {}) {
    sections.push_back({std::move(name), std::move(help)});
  }

  template <typename Field>
  Setting& add(const std::string& name, Field& field, std::string help) {
    using Stored = decltype(stored(field));
    return settings.emplace_back(sections.back().name + '.' + name, stored(field), std::move(help),
                                 [&field](const SettingValue& value) {
                                   field = static_cast<Field>(std::get<Stored>(value));
                                 });
  }
  template <typename Number>
  Setting& add(const std::string& name, Number& field, double least, double most,
               std::string help) {
    Setting& setting = add(name, field, std::move(help));
    setting.least = least;
    setting.most = most;
    return setting;
  }
  // The choices name the field's values from 0 on.
  template <typename Enum>
  Setting& add(const std::string& name, Enum& field, const std::vector<std::string_view>& choices,
               std::string help) {
    const auto store = [&field, choices](const SettingValue& value) {
      field = static_cast<Enum>(std::ranges::find(choices, std::get<std::string>(value)) -
                                choices.begin());
    };
    return settings.emplace_back(sections.back().name + '.' + name,
                                 std::string(choices.at(static_cast<size_t>(field))),
                                 std::move(help), store, 0, 0, choices);
  }
  template <typename... Arguments>
  void tuned(Arguments&&... arguments) {
    add(std::forward<Arguments>(arguments)...).is_tuned = true;
  }

  std::vector<Section> sections;
  std::vector<Setting> settings;

 private:
  static bool stored(bool flag) { return flag; }
  static int64_t stored(std::integral auto integer) { return static_cast<int64_t>(integer); }
  static double stored(float number) { return as_written(number); }
  static double stored(double number) { return number; }
  static std::string stored(const std::string& text) { return text; }
};

}  // namespace shahmat
