#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>

namespace shahmat {

// Pairs of games, by the half points that the first player scored in them.
using Pentanomial = std::array<int, 5>;
// Games that have no partner, likewise.
using Trinomial = std::array<int, 3>;

// The two-sided 95% point of the normal distribution.
constexpr double kNormal95 = 1.959963984540054;

// The logistic scale: 400 Elo are odds of ten to one.
double score_for_elo(double elo);

struct Encounter {
  std::string first, second;
  Pentanomial pairs{};
  std::optional<double> second_elo{};  // if that player's rating is fixed
  Trinomial singles{};

  int games() const;
};

struct FittedRating {
  double elo = 0;
  // The 95% interval. It is open above for a player that has only won, and below likewise.
  std::optional<double> low{}, high{};
  int games = 0;
  int group = 0;  // the players that games connect have the same

  // Half the interval, or its closed side.
  double margin() const { return high ? *high - elo : elo - low.value_or(elo); }
};

// The most likely ratings under the logistic model. Players that no chain of games connects to a
// fixed rating are left out. Each is given half a drawn game, which keeps a clean sweep finite.
std::map<std::string, FittedRating> fit_ratings(std::span<const Encounter> encounters);
// The same where no rating is fixed: each group's mean is 0, and the intervals are of the distance
// from it.
std::map<std::string, FittedRating> fit_ratings_around_zero(std::span<const Encounter> encounters);

}  // namespace shahmat
