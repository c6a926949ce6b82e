#pragma once

#include "arena/contest/contest.h"
#include "arena/contest/entrants.h"
#include "arena/contest/journal.h"
#include "arena/match.h"

namespace shahmat {

using TwoContestants = std::array<const Contestant*, 2>;

// The files that all matches of a tournament share.
struct MatchFiles {
  // Reads the book, and writes nothing.
  MatchFiles(const ContestOptions& contest, std::span<const Contestant> all, const Notify& notify);

  std::vector<Game> book;
  std::vector<fs::path> inputs;  // which the PGN file must not be
  bool has_several_matches;
};

struct OpenedPlayers {
  OpenedPlayers(const TwoContestants& two, const ContestOptions& contest, const Notify& notify);

  int games_at_once;
  std::array<PlayerFactory, 2> make;
};

// One match, with its journal. All that it is given must outlive it.
class Pairing {
 public:
  Pairing(const TwoContestants& two, const ContestOptions& contest, const MatchFiles& files,
          Notify notify);

  const MatchTally& tally() const { return tally_; }
  bool can_resume() const { return journal_.can_resume(); }
  void play(const OpenedPlayers& players, const std::stop_token& stop,
            const std::function<void(const MatchTally&)>& scored);
  // Until this, the same match resumes, even if it is over.
  void forget() { journal_.finish(); }

 private:
  TwoContestants two_;
  const ContestOptions& contest_;
  const MatchFiles& files_;
  Notify notify_;
  MatchJournal journal_;
  std::map<int, std::vector<GameOutcome>> earlier_;
  MatchTally tally_;
};

}  // namespace shahmat
