#pragma once

#include "base/random.h"
#include "engine/search/search.h"

namespace shahmat {

// What a finished self-play search plays, and what it teaches.
struct Decision {
  RootMoves moves;
  std::array<float, kMaxMoves> target;  // a probability for each of `moves`
  Move played;
  Wdl value;  // of the move that the search found best
};

// Spends the simulations of one move at the root. Below the root the search always uses PUCT.
class RootPolicy {
 public:
  virtual ~RootPolicy() = default;

  // Called with the root's evaluation, before the search accepts it; may alter the priors.
  virtual void begin(Leaf& root, int ply, Random& random) = 0;
  // Simulates until a leaf needs a network. Returns null when the search is finished.
  virtual Leaf* advance(Search& search) = 0;
  virtual void decide(const Search& search, Random& random, Decision& decision) = 0;
};

// One whole search, for a caller that has no batch to fill.
template <typename Evaluate>
Decision search_and_decide(RootPolicy& policy, Search& search, History history, int ply,
                           Random& random, const Evaluate& evaluate) {
  Leaf* leaf = &search.start(history);
  evaluate(*leaf);
  policy.begin(*leaf, ply, random);
  for (search.accept_evaluation(); (leaf = policy.advance(search)) != nullptr;
       search.accept_evaluation())
    evaluate(*leaf);
  Decision decision{};
  policy.decide(search, random, decision);
  return decision;
}

// The search's value of a move, or the network's of the root if the move was never visited.
inline Wdl value_of(const MoveStats& stats, const Search& search) {
  return stats.visits > 0 ? Wdl::from_value(stats.value, stats.draw) : search.root_estimate();
}

}  // namespace shahmat
