#pragma once

#include <array>
#include <span>

#include "arena/referee.h"

namespace shahmat {

// Pairs of games, by the half points that the first player scored in them.
using Pentanomial = std::array<int, 5>;

// The two-sided 95% point of the normal distribution.
constexpr double kNormal95 = 1.959963984540054;

// The logistic scale: 400 Elo are odds of ten to one.
double score_for_elo(double elo);

// The variance of a pair's score as a share. With `imagined` more pairs, spread evenly over the
// outcomes, it does not vanish when all the real ones agree.
double pair_variance(const Pentanomial& pairs, double imagined);

struct EloEstimate {
  double elo, low, high;  // with its 95% interval
};

// For the first player.
struct MatchScore {
  int wins = 0, draws = 0, losses = 0;
  Pentanomial pairs{};

  // Two games of one opening, or a last game alone.
  void add(std::span<const GameOutcome> pair);
  int games() const { return wins + draws + losses; }
  double score() const { return games() == 0 ? 0.5 : (wins + draws / 2.0) / games(); }
  // From the spread of the pairs, since the two games of an opening are not independent. An end of
  // the interval that the games do not bound is infinite, and so is the Elo of a clean sweep.
  EloEstimate open_elo() const;
};

}  // namespace shahmat
