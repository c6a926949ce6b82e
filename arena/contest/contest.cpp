#include "arena/contest/contest.h"

#include "arena/contest/pairing.h"

namespace shahmat {

MatchTally play_contest(const ContestOptions& contest, const std::stop_token& stop,
                        const ContestObserver& observer) {
  const std::array both{Contestant(contest.players[0], contest.limit, observer.note),
                        Contestant(contest.players[1], contest.limit, observer.note)};
  const TwoContestants two{&both.front(), &both.back()};
  const MatchFiles files(contest, both, observer.note);
  // A bad player is refused before the journal or the PGN file is touched.
  const OpenedPlayers players(two, contest, observer.note);
  Pairing pairing(two, contest, files, observer.note);
  if (const int games = pairing.tally().score.games(); games > 0)
    observer.note(concat("resuming after ", games, " games; --restart would begin anew"));
  pairing.play(players, stop, observer.scored);
  if (pairing.tally().is_over()) {
    pairing.forget();
  } else if (pairing.can_resume()) {
    observer.note("stopped; the same command resumes the match");
  }
  return pairing.tally();
}

}  // namespace shahmat
