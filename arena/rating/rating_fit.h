#pragma once

#include <map>
#include <optional>
#include <string>

#include "arena/score.h"

namespace shahmat {

struct Encounter {
  std::string first, second;
  Pentanomial pairs{};
  std::optional<double> second_elo{};  // if that player's rating is fixed

  int games() const;
};

struct FittedRating {
  double elo = 0;
  // The 95% interval. It is open above for a player that has only won, and below likewise.
  std::optional<double> low{}, high{};
  int games = 0;
};

// The most likely ratings under the logistic model. Players that no chain of games connects to a
// fixed rating are left out. Each is given half a drawn game, which keeps a clean sweep finite.
std::map<std::string, FittedRating> fit_ratings(std::span<const Encounter> encounters);

}  // namespace shahmat
