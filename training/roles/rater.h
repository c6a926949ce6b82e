#pragma once

#include <optional>

#include "arena/match.h"
#include "nn/host/network_host.h"
#include "rundir/ratings.h"
#include "training/config/run_config.h"
#include "training/feed/network_feed.h"

namespace shahmat {

// The rating role. The newest network plays an anchor: at first a player of random moves, at 0 Elo,
// and then the last network that clearly beat the anchor before. On a device the games of a rating
// are played together, and share their batches.
class Rater {
 public:
  Rater(RunDirectory run, const RunConfig& config, uint64_t writer, const Compute& compute,
        const Notify& notify);

  // Plays a move in the games under way. Returns false if there is no new network to rate.
  bool advance();

  const std::optional<Rating>& latest() const { return latest_; }
  // The most evaluations that its games so far can have taken.
  uint64_t nodes_spent() const { return nodes_spent_; }
  // On its games. Setting a device up does not count: it is slow, but done only twice.
  double seconds_spent() const { return seconds_spent_; }

 private:
  struct Table {
    std::unique_ptr<Player> candidate, anchor;
    std::optional<Referee> game{};  // under way
    size_t number = 0;              // of that game
  };

  bool begin_rating();
  void begin_game(Table& table);
  void play_moves();
  void conclude(const PublishedNetwork& rated);

  RunDirectory run_;
  const RunConfig& config_;
  uint64_t writer_;
  size_t games_, games_at_once_;
  NetworkHost anchor_host_, candidate_host_;
  NetworkFeed networks_;
  Random random_;

  Rating anchor_rating_;
  std::optional<Network> stored_anchor_;                       // until it is first needed
  EvaluatorFactory anchor_evaluators_, candidate_evaluators_;  // none for the random anchor
  std::optional<PublishedNetwork> candidate_;
  std::vector<Table> tables_;
  Game opening_;
  std::vector<GameOutcome> outcomes_;  // of the games begun; a pair shares an opening
  std::optional<Rating> latest_;
  uint64_t nodes_spent_ = 0;
  double seconds_spent_ = 0;
};

}  // namespace shahmat
