#pragma once

#include <stop_token>

#include "arena/contest/tally.h"
#include "base/files.h"
#include "nn/host/network_host.h"

// A match as users ask for it: players by name, a book, a PGN file, a test, and a journal.
namespace shahmat {

constexpr Adjudication::Win kUsualWin{500, 4};
constexpr Adjudication::Draw kUsualDraw{10, 8, 40};

struct ContestOptions {
  std::array<std::string, 2> players;  // as for PlayerSpec
  MoveLimit limit{};                   // of a player that gives none; by default 1,000 nodes
  std::optional<int> games{};          // by default 100, or as many as the SPRT takes
  std::optional<Sprt> sprt{};
  GameRules rules{};
  std::optional<fs::path> book{}, pgn{};
  bool random_openings = false;  // in place of the built-in book, as Chess960 has them anyway
  uint64_t seed = 1;
  double patience_seconds = 60;  // before a silent engine forfeits

  // Stands for the limit, the SPRT and the adjudication in the journal. An unfinished match is
  // resumed by one with the same players, games, seed, book, PGN file and terms.
  std::string terms{};
  bool restart = false;

  Compute compute{};
  int threads = 1;
  std::optional<int> games_at_once{};
};

struct ContestObserver {
  Notify note = [](const std::string&) {};
  std::function<void(const MatchTally&)> scored = [](const MatchTally&) {};
};

// After a stop the tally is not over. Throws InputError for a player or a file that cannot be had.
MatchTally play_contest(const ContestOptions& contest, const std::stop_token& stop = {},
                        const ContestObserver& observer = {});

}  // namespace shahmat
