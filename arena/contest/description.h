#pragma once

#include <array>
#include <optional>
#include <string>

namespace shahmat {

// Everything that bears on a match's games or their number. How many are played at once does not.
struct MatchDescription {
  std::array<std::string, 2> players;     // as they were typed
  std::array<std::string, 2> identities;  // of the networks or programs behind those names
  std::string conditions;

  std::string text() const;
  // Reads the text of another match, if that has the same players.
  std::optional<MatchDescription> between_the_same(std::string_view other) const;
  // What has become different since `earlier`, for the user.
  std::string change_since(const MatchDescription& earlier) const;
};

}  // namespace shahmat
