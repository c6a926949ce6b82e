#pragma once

#include <map>

#include "arena/distinct_games.h"
#include "arena/score.h"
#include "arena/sprt.h"

namespace shahmat {

// A match's results so far.
struct MatchTally {
  struct Forfeited {
    int round;
    std::string reason;
  };

  // A pair that repeats a game counts only among the duplicates.
  void add(int pair_number, std::span<const GameOutcome> pair);
  // All games are played, no different ones are left, or the SPRT has decided.
  bool is_over() const;

  int games_wanted;
  std::optional<Sprt> sprt;

  MatchScore score{};
  std::map<std::string_view, int> endings{};
  std::vector<Forfeited> forfeits{};
  DistinctGames distinct{};
  int duplicates = 0;
  bool exhausted = false;  // the book gives nothing but repeats
};

}  // namespace shahmat
