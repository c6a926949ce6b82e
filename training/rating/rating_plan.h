#pragma once

#include "rundir/rating/scale.h"
#include "rundir/rating_results.h"

namespace shahmat {

struct RatingRound {
  Reference opponent;
  int games;
};

// Chooses a player's opponents, a round at a time. Short rounds find its place on the ladder, and
// then it meets the references nearest to it, since a one-sided encounter says little.
class RatingPlan {
 public:
  // Until it has had `games` against near references, those of earlier plans included. A round is
  // worth `games_at_once` games, if the player is to have so many.
  RatingPlan(std::string player, uint64_t nodes, int games, int games_at_once);

  // Nothing when it is done.
  std::optional<RatingRound> next(std::span<const RatingResult> results);
  RatingResult result_of(const RatingRound& round, const Pentanomial& pairs) const;

 private:
  std::string player_;
  uint64_t nodes_;
  int games_, shortest_round_;
  int rounds_ = 0;
};

}  // namespace shahmat
