#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace shahmat {

// An option as a UCI engine declares it. Most engines ignore a value that does not fit, in silence.
struct DeclaredOption {
  // From the words after "option name".
  static DeclaredOption parse(std::span<const std::string_view> words);

  // The value as the engine spells it. Throws InputError if it is of another type or out of range.
  std::string checked(const std::string& value) const;

  std::string name{}, type{}, initial{};
  std::optional<int64_t> least{}, most{};
  std::vector<std::string> choices{};
};

}  // namespace shahmat
