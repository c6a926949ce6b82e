#pragma once

#include <vector>

#include "engine/search/tree.h"

namespace shahmat {

// What the search knows of a move, for the player who makes it.
struct MoveStats {
  Move move;
  float prior;
  uint32_t visits;
  float value, draw;  // meaningless with no visits
  Proof proof;
  int mate_plies;  // this move included

  // As opposed to a result that a tablebase gave.
  bool proves_mate() const {
    return (proof == Proof::Win || proof == Proof::Loss) && mate_plies < kTablebasePlies;
  }
};

using RootMoves = FixedVector<MoveStats, kMaxMoves>;

// Whether `a` is the better move to play: by proof, then visits, value and prior. With a
// `value_weight`, that many times the value is added to the logarithm of the visits.
bool ranks_above(const MoveStats& a, const MoveStats& b, float value_weight = 0);

RootMoves moves_of(const Tree& tree, const Node& node);
MoveStats stats_of(const Tree& tree, const Node& node, Move move);
MoveStats best_move_of(const Tree& tree, const Node& node, float value_weight = 0);
// `first` from the root, then the best move of each side for as far as the tree goes.
std::vector<Move> variation_after(const Tree& tree, Move first, float value_weight);

}  // namespace shahmat
