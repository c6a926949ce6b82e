#pragma once

#include <map>

#include "arena/distinct_games.h"
#include "arena/sprt.h"

namespace shahmat::cli {

// A match's results so far, and the ways to show them.
class MatchTally {
 public:
  MatchTally(std::vector<std::string> players, int games, const std::optional<Sprt>& sprt)
      : players_(std::move(players)), games_(games), sprt_(sprt) {}

  // A pair that repeats a game counts only among the duplicates.
  void add(int pair_number, std::span<const GameOutcome> pair);
  void note_that_games_ran_out() { exhausted_ = true; }

  int games() const { return score_.games(); }
  // All games are played, no different ones are left, or the SPRT has decided.
  bool is_over() const;

  std::string progress_line() const;
  std::string text() const;
  std::string json() const;

 private:
  struct Forfeited {
    int round;
    std::string reason;
  };

  std::string score_text() const;
  std::string ratio_text(const Sprt& sprt) const;

  std::vector<std::string> players_;
  int games_;
  std::optional<Sprt> sprt_;

  MatchScore score_;
  std::map<std::string_view, int> endings_;
  DistinctGames distinct_;
  int duplicates_ = 0;
  bool exhausted_ = false;
  std::vector<Forfeited> forfeits_;
};

}  // namespace shahmat::cli
