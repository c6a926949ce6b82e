#pragma once

#include <map>

#include "arena/book.h"
#include "arena/score.h"

namespace shahmat {

// Each opening is played with both colours, the first player White first; with an odd number of
// games one pair has only that one.
using PlayedPair = std::vector<PlayedGame>;
std::vector<GameOutcome> outcomes_of(const PlayedPair& pair);

// Called after each pair, one call at a time. Returns whether the match goes on.
using PairObserver = std::function<bool(int pair_number, const PlayedPair& pair)>;

struct MatchOptions {
  int games = 100;  // different ones
  int games_at_once = 1;
  std::vector<Game> book{};  // used in order; random openings if empty
  GameRules rules{};
  uint64_t seed = 1;
  std::map<int, std::vector<GameOutcome>> earlier{};  // an earlier attempt's pairs, repeats too
  PairObserver observe_repeat{};
};

// Returns the score of the pairs that it played, which `observe` is given in the order of their
// numbers. A pair that repeats a game is left out of both, and another is played in its place; the
// match ends short when its book gives nothing but repeats. If an observer ends the match, or a
// stop is asked for, the pairs under way are dropped.
MatchScore run_match(const PlayerFactory& first, const PlayerFactory& second,
                     const MatchOptions& options, const PairObserver& observe = {});

}  // namespace shahmat
