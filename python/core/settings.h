#pragma once

#include <map>

#include "rundir/settings_file.h"

namespace shahmat::python {

// By their dotted keys.
using SettingValues = std::map<std::string, SettingValue>;

inline Assignments assignments_of(const SettingValues& values) {
  Assignments assignments;
  for (const auto& [key, value] : values) assignments.push_back({key, value, "settings="});
  return assignments;
}

}  // namespace shahmat::python
