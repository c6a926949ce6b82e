#pragma once

#include <set>

#include "arena/match.h"
#include "base/report/observer.h"
#include "nn/sources/network_feed.h"
#include "rundir/ratings.h"
#include "training/rating/rating_plan.h"

namespace shahmat {

struct TournamentOptions {
  uint64_t nodes = 64;                 // a network's, for a move
  int games = 60;                      // of each network
  int final_games = 180;               // of the last
  int games_at_once = 1, threads = 1;  // as of a match
  uint64_t seed = 1;
  std::function<EvaluatorFactory(const Network&)> evaluators{};
  Observer observer{};
  std::stop_token stop{};
};

// Rates a run's networks. The results are kept in the run, so it plays only what is missing. Each
// part ends early if a stop is asked for.
class Tournament {
 public:
  Tournament(RunDirectory run, TournamentOptions options);

  // Those that the run has now; the newest as its final network if `is_final`.
  void rate_all(bool is_final);
  // The newest network. It also meets the one that it went on from: `parent` if that is given, and
  // else the run's first, if that was trained elsewhere.
  void rate_final(const std::optional<fs::path>& parent = {});
  // Until it has had so many games against references near it.
  void rate_one(const PublishedNetwork& published, int games) {
    rate(contestant(published), games);
  }
  // At several node counts, up to the first that is stronger than the newest network. It meets only
  // references, so that no network's rating depends on it.
  void rate_stockfish(const std::string& program);

  // For a caller that plays the matches at its own pace. Each call of next_round() records the last
  // one, which must have ended. It returns null once the network is rated, which must last so long.
  void begin_rating(const PublishedNetwork& published) {
    enter(contestant(published), options_.games);
  }
  Match* next_round();

  const std::vector<RatingResult>& results() const { return log_.results(); }
  Ratings ratings() const { return Ratings(results(), options_.nodes); }

 private:
  struct Contestant {
    std::string name;
    std::function<PlayerFactory()> open;  // slow on a GPU
  };
  struct Entry {
    Contestant player;
    RatingPlan plan;
    PlayerFactory opened{};
  };

  std::optional<PublishedNetwork> read(const fs::path& path);
  Contestant contestant(const PublishedNetwork& published) const;
  void enter(const Contestant& player, int games);
  void rate(const Contestant& player, int games);
  void meet(const Contestant& first, const Contestant& second, int games);
  Match& begin_match(const RatingResult& result, PlayerFactory first, PlayerFactory second,
                     int games);
  void record_match();

  RunDirectory run_;
  TournamentOptions options_;
  RatingLog log_;
  std::set<fs::path> damaged_;

  std::unique_ptr<Entry> entry_;  // the player that is being rated
  RatingResult result_;           // of the match under way
  MatchOptions match_options_;
  std::unique_ptr<Match> match_;
};

}  // namespace shahmat
