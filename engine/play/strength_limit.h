#pragma once

#include "engine/play/analysis.h"

namespace shahmat {

// Plays below full strength: with few nodes, and choosing among the moves by chance.
struct StrengthLimit {
  // Moves are drawn by their visits, which plain PUCT spreads best.
  static constexpr SearchOptions kSearch{};
  static constexpr int kLeastElo = 400, kMostElo = 2150;

  // Calibrated for the built-in network; docs/playing.md says how.
  static StrengthLimit for_elo(int elo);

  // After a search of one line: makes the move to play that line. A move's weight is its visits and
  // its prior, to the power of 1 / temperature.
  void choose(Analysis& analysis, Random& random) const;

  uint64_t nodes;
  double temperature;
};

}  // namespace shahmat
