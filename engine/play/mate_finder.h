#pragma once

#include <functional>
#include <vector>

#include "engine/board/game.h"

namespace shahmat {

// Looks for the shortest mate by trying every move, one length after another. The tree search
// stops at the first mate that it proves; this finds out whether there is a shorter one.
class MateFinder {
 public:
  // The mate must begin with one of `first_moves`.
  MateFinder(History history, const MoveList& first_moves);

  // A mate of at most `most_plies` against the longest defence. Empty if there is none, or if it
  // would take more than `positions`, or `interrupted` says so. A later call goes on from the
  // length that this one had reached, and finds the shortest mate by another first move.
  std::vector<Move> find(int most_plies, uint64_t positions,
                         const std::function<bool()>& interrupted);
  bool has_ruled_out(int plies) const { return plies < next_plies_; }

 private:
  bool can_mate(int plies, MoveList moves);
  bool is_mated(int plies);
  bool enter(Move move);
  size_t ply() const { return line_.size() - root_length_; }

  std::vector<Position> line_;
  size_t root_length_;
  MoveList first_moves_;
  int next_plies_ = 1;

  std::vector<std::vector<Move>> mates_;  // from each ply on
  std::vector<Move> last_success_;        // at each ply; tried first
  uint64_t positions_left_ = 0;
  const std::function<bool()>* interrupted_ = nullptr;
};

}  // namespace shahmat
