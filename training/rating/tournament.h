#pragma once

#include <set>

#include "arena/match.h"
#include "nn/sources/network_feed.h"
#include "rundir/ratings.h"

namespace shahmat {

struct TournamentOptions {
  uint64_t nodes = 64;    // a network's, for a move
  int games = 60;         // of each network
  int final_games = 180;  // of the last
  int games_at_once = 1;
  uint64_t seed = 1;
  std::function<EvaluatorFactory(const Network&)> evaluators{};
  Notify notify{};
  Notify progress{};
};

// Rates a run's networks at full speed. The results are kept in the run, so it plays only what is
// missing. Each part ends early if a stop is asked for.
class Tournament {
 public:
  Tournament(RunDirectory run, TournamentOptions options);

  // Those that the run has now; the newest as its final network if `is_final`.
  void rate_all(bool is_final);
  // The newest network. It also meets the one that it went on from: `parent` if that is given, and
  // else the run's first, if that was trained elsewhere.
  void rate_final(const std::optional<fs::path>& parent = {});
  // At several node counts, up to the first that is stronger than the newest network. It meets only
  // references, so that no network's rating depends on it.
  void rate_stockfish(const std::string& program);

  Ratings ratings() const { return Ratings(log_.results(), options_.nodes); }

 private:
  struct Contestant {
    std::string name;
    std::function<PlayerFactory()> open;  // slow on a GPU
  };

  std::optional<PublishedNetwork> read(const fs::path& path);
  Contestant contestant(const PublishedNetwork& published) const;
  void rate(const Contestant& player, int games);
  void meet(const Contestant& first, const Contestant& second, int games);
  void play(RatingResult result, const PlayerFactory& first, const PlayerFactory& second,
            int games);

  RunDirectory run_;
  TournamentOptions options_;
  RatingLog log_;
  std::set<fs::path> damaged_;
};

}  // namespace shahmat
