#include "arena/contest/tally.h"

namespace shahmat {

void MatchTally::add(int pair_number, std::span<const GameOutcome> pair) {
  if (!distinct.admit(pair)) {
    duplicates += static_cast<int>(pair.size());
    return;
  }
  score.add(pair);
  int round = 2 * pair_number;
  for (const GameOutcome& game : pair) {
    ++round;
    ++endings[name_of(game.ending)];
    if (game.ending == Ending::Forfeit) forfeits.push_back({round, game.reason});
  }
}

bool MatchTally::is_over() const {
  return exhausted || score.games() >= games_wanted ||
         (sprt && sprt->verdict(score.pairs) != Sprt::Verdict::Undecided);
}

}  // namespace shahmat
