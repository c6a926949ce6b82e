#pragma once

#include <map>
#include <stop_token>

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
  // At most. Only a device gains from more than one game for a thread.
  int games_at_once = 1;
  // That share the games. If a player needs its own thread, there is one for each game instead.
  int threads = 1;
  std::vector<Game> book{};     // used in order; random openings if empty
  bool goes_past_book = false;  // by random moves after its openings, in place of beginning again
  GameRules rules{};
  uint64_t seed = 1;
  std::map<int, std::vector<GameOutcome>> earlier{};  // an earlier attempt's pairs, repeats too
  PairObserver observe_repeat{};
  std::stop_token stop{};
};

// `observe` is given the pairs in the order of their numbers. A pair that repeats a game is left
// out, and another is played in its place; the match ends short when its book gives nothing but
// repeats. If an observer ends the match, or a stop is asked for, the pairs under way are dropped.
class Match {
 public:
  // The options must outlive it.
  Match(PlayerFactory first, PlayerFactory second, const MatchOptions& options,
        PairObserver observe = {});
  ~Match();

  // To its end, on its threads.
  void run();
  // Or a little at a time, on this thread alone. Returns the evaluations made, or nothing at the
  // end.
  std::optional<size_t> advance();
  // Once it has ended.
  MatchScore finish();

 private:
  class Schedule;
  class Table;
  struct Room;

  std::array<PlayerFactory, 2> players_;
  const MatchOptions& options_;
  std::unique_ptr<Schedule> schedule_;
  std::unique_ptr<Room> own_room_;  // the calling thread's
};

inline MatchScore run_match(const PlayerFactory& first, const PlayerFactory& second,
                            const MatchOptions& options, const PairObserver& observe = {}) {
  Match match(first, second, options, observe);
  match.run();
  return match.finish();
}

}  // namespace shahmat
