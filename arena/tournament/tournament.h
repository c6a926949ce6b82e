#pragma once

#include "arena/contest/contest.h"
#include "arena/tournament/crosstable.h"
#include "base/report/observer.h"

namespace shahmat {

struct TournamentOutcome {
  Crosstable table;
  bool is_over = true;
};

// A match for each two players, or in a gauntlet for the first and each other, one after another
// and from the same openings. `each` has their options, but for the players. After a stop the same
// call resumes.
TournamentOutcome play_tournament(const std::vector<std::string>& players, bool gauntlet,
                                  const ContestOptions& each, const std::stop_token& stop = {},
                                  const Observer& observer = {});

// Of the games of a PGN file, by their White and Black tags. Those with no result are left out.
Crosstable results_in(const fs::path& pgn, const Notify& notify);

}  // namespace shahmat
