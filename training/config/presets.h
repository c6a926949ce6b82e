#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace shahmat {

struct Preset {
  std::string_view name;
  std::string_view toml;
};

// The files of configs/, built into the program.
std::span<const Preset> presets();

inline const Preset* find_preset(std::string_view name) {
  const auto found = std::ranges::find(presets(), name, &Preset::name);
  return found == presets().end() ? nullptr : &*found;
}

}  // namespace shahmat
