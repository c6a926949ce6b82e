#pragma once

#include <optional>

#include "nn/host/network_host.h"
#include "training/config/run_config.h"
#include "training/rating/tournament.h"

namespace shahmat {

// The rating role within a run: the newest network meets the references, a little at a time on the
// caller's thread, so that it can keep to its share of the time.
class Rater {
 public:
  Rater(const RunDirectory& run, const RunConfig& config, const Compute& compute,
        const Notify& notify);

  // Plays about a move in the games under way. Returns false if there is no new network to rate.
  bool advance();

  const std::optional<NetworkRating>& latest() const { return latest_; }
  // The evaluations that its games have taken so far.
  uint64_t nodes_spent() const { return nodes_spent_; }
  // On its games. Setting a device up does not count: it is slow, but done only once.
  double seconds_spent() const { return seconds_spent_; }

 private:
  void next_round();

  RunDirectory run_;
  int nodes_, games_at_once_;
  NetworkHost host_;
  NetworkFeed networks_;
  std::optional<PublishedNetwork> candidate_;
  Tournament tournament_;
  Match* round_ = nullptr;  // under way
  std::optional<NetworkRating> latest_;
  uint64_t nodes_spent_ = 0;
  double seconds_spent_ = 0;
};

}  // namespace shahmat
