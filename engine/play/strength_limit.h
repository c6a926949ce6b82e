#pragma once

#include "engine/play/thinker.h"

namespace shahmat {

// Plays below full strength, as people do: it looks only a little way ahead, does not always take
// the move that it likes best, and at the weak levels overlooks pieces.
struct StrengthLimit {
  // Moves are drawn by their visits, which plain PUCT spreads best.
  static constexpr SearchOptions kSearch{};
  static constexpr int kLeastElo = 400, kMostElo = 2900;

  // Calibrated for the built-in network; docs/playing.md says how.
  static StrengthLimit for_elo(int elo);

  // Searches afresh, with a thinker that has kSearch. The move to play is the first line's; the
  // scores are those of the position as it is.
  struct Choice {
    Analysis analysis;
    Score best;  // of the move that the search itself would play
  };
  Choice think(Thinker& thinker, History history, SearchLimits limits, Random& random,
               const SearchSignals& signals = kNoSignals, SearchWatcher watcher = {}) const;

  uint64_t nodes;
  double temperature;  // a move's weight is its visits and its prior, to the power of 1 / this
  double oversight;    // the chance that it does not see an enemy piece far from the last move
};

}  // namespace shahmat
