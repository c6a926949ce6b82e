#pragma once

#include <optional>

#include "arena/match.h"
#include "nn/host/network_host.h"
#include "nn/sources/network_feed.h"
#include "rundir/ratings.h"
#include "training/config/run_config.h"
#include "training/rating/rating_plan.h"

namespace shahmat {

// The rating role within a run: the newest network meets the references, a move at a time, so that
// it can keep to its share of the time. On a device the games of a round share their batches.
class Rater {
 public:
  Rater(RunDirectory run, const RunConfig& config, const Compute& compute, const Notify& notify);

  // Plays a move in the games under way. Returns false if there is no new network to rate.
  bool advance();

  const std::optional<NetworkRating>& latest() const { return latest_; }
  // The most evaluations that its games so far can have taken.
  uint64_t nodes_spent() const { return nodes_spent_; }
  // On its games. Setting a device up does not count: it is slow, but done only once.
  double seconds_spent() const { return seconds_spent_; }

 private:
  struct Table {
    std::unique_ptr<Player> candidate, reference;
    std::optional<Referee> game{};  // under way
    size_t number = 0;              // of that game
  };
  struct Rating {
    RatingPlan plan;
    EvaluatorFactory evaluators;
    RatingRound round{};
  };

  bool begin_rating();
  void begin_round();
  void begin_game(Table& table);
  void play_moves();
  void end_round();

  RunDirectory run_;
  const RunConfig& config_;
  size_t games_at_once_;
  NetworkHost host_;
  NetworkFeed networks_;
  RatingLog log_;
  Random random_{0};

  std::unique_ptr<Rating> rating_;  // under way
  std::vector<Table> tables_;
  Game opening_;
  std::vector<GameOutcome> outcomes_;  // of the round's games so far; a pair shares an opening
  std::optional<NetworkRating> latest_;
  uint64_t nodes_spent_ = 0;
  double seconds_spent_ = 0;
};

// On the CPU one for each thread, and on a device enough to fill its batches.
int games_rated_at_once(const Compute& compute, const Architecture& shape, int games, int threads);

}  // namespace shahmat
