#pragma once

#include <span>

#include "arena/referee.h"
#include "rundir/rating/rating_fit.h"

namespace shahmat {

struct EloEstimate {
  double elo, low, high;  // with its 95% interval
};

// For the first player.
struct MatchScore {
  int wins = 0, draws = 0, losses = 0;
  Pentanomial pairs{};
  Trinomial singles{};

  // Two games of one opening, or a last game alone.
  void add(std::span<const GameOutcome> pair);
  MatchScore& operator+=(const MatchScore& other);
  MatchScore flipped() const;
  int games() const { return wins + draws + losses; }
  double score() const { return games() == 0 ? 0.5 : (wins + draws / 2.0) / games(); }
  // From the spread of the pairs, since the two games of an opening are not independent. An end of
  // the interval that the games do not bound is infinite, and so is the Elo of a clean sweep.
  EloEstimate open_elo() const;
};

}  // namespace shahmat
