#pragma once

#include "engine/play/line_selection.h"
#include "engine/search/evaluator.h"
#include "engine/search/move_stats.h"
#include "engine/search/search_options.h"
#include "engine/tablebase/tablebase.h"

namespace shahmat {

// How good a move is for the player who makes it.
struct Score {
  Wdl wdl;
  int centipawns = 0;
  int mate = 0;  // in moves, negative if mated; 0 if none is proven
};

// One of the root's moves.
struct Line {
  MoveStats stats;            // with the prior that the search has adapted
  Score score{};              // the position's, unless is_searched()
  float exploration = 0;      // what selection adds to its value
  std::vector<Move> moves{};  // it and what would follow; empty beyond the lines asked for
  float network_prior = 0;
  int depth = 1;

  bool is_searched() const { return stats.visits > 0 || stats.proof != Proof::None; }
};

// What a search has found.
struct Analysis {
  std::vector<Line> lines{};  // every move allowed, the one to play first
  uint64_t nodes = 0;         // of this search alone
  uint32_t root_visits = 0;   // those kept from earlier searches too
  Wdl root_value{};
  int depth = 1;
  int deepest = 0;
  double seconds = 0;
  double memory_share = 0;
  uint64_t tablebase_hits = 0;
  bool proven = false;  // more nodes would not change the result of any line asked for

  const Line& best() const { return lines.front(); }
};

// A tree has no one depth. This one grows by 1 for every 60% more visits, as an alpha-beta
// engine's roughly does.
int depth_for(uint64_t visits);
uint64_t visits_for(int depth);

// What is known of the root apart from the tree.
struct ExactKnowledge {
  std::vector<Tablebase::RootMove> tablebase_moves{};
  std::vector<std::vector<Move>> mates{};  // each with a first move of its own, the shortest first
};

// The root's moves, best first, the first `variations` of them with their continuations. Of
// several, only searched moves are lines, in order of their scores, and each has its own depth.
// The search's `value_scale` is undone in the scores.
std::vector<Line> rank_lines(const Tree& tree, const ExactKnowledge& known, size_t variations,
                             const SearchOptions& options);

}  // namespace shahmat
