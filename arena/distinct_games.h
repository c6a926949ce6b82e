#pragma once

#include <algorithm>
#include <span>
#include <unordered_set>

#include "arena/referee.h"

namespace shahmat {

// The games that count as evidence: none of them twice.
class DistinctGames {
 public:
  // Adds the pair, unless one of its games is here already.
  bool admit(std::span<const GameOutcome> pair) {
    const auto is_known = [&](const GameOutcome& game) { return seen_.contains(game.fingerprint); };
    if (std::ranges::any_of(pair, is_known)) return false;
    for (const GameOutcome& game : pair) seen_.insert(game.fingerprint);
    return true;
  }

 private:
  std::unordered_set<uint64_t> seen_;
};

}  // namespace shahmat
