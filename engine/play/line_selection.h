#pragma once

#include "engine/search/evaluator.h"
#include "engine/search/move_stats.h"

// The root's choice when several lines are wanted. All but the last are the best moves so far, and
// get equal visits. So does the last, for which the remaining moves compete by PUCT.
namespace shahmat {

// What the network says of a move, before any search has adapted it.
inline float network_prior(const Leaf& leaf, Move move) {
  return leaf.priors[std::ranges::find(leaf.moves, move) - leaf.moves.begin()];
}

// Puts the `count` best first, in order. Visits that were shared out equally do not tell moves
// apart, so values count too, and a proven draw needs no visits.
void rank_for_lines(std::span<MoveStats> moves, size_t count);

struct LineSelection {
  size_t count = 1;
  const Leaf* evaluated_root = nullptr;
  std::vector<Move> mating{};  // known apart from the tree, and so in no need of visits

  // Whether every line is a proven win, or every move has a proof.
  bool is_settled(const Tree& tree) const;
  // As select_child, while it is not settled.
  Link* select(const Tree& tree) const;

 private:
  RootMoves root_moves(const Tree& tree) const;
};

}  // namespace shahmat
