#pragma once

#include "base/report/json.h"
#include "rundir/rating_results.h"

namespace shahmat {

struct NetworkRating : FittedRating {
  std::string network;  // its file's name
  uint64_t step = 0;
  // It has met no reference, and hangs on an earlier release's games between networks.
  bool provisional = false;
};

// The one fit over a run's games, from which every command takes its figures.
class Ratings {
 public:
  // By default at the nodes with which the newest network has last been rated.
  explicit Ratings(std::span<const RatingResult> results, std::optional<uint64_t> nodes = {});

  // Oldest first, thinned ones included.
  const std::vector<NetworkRating>& networks() const { return networks_; }
  std::optional<NetworkRating> newest() const;
  std::optional<FittedRating> of_outside_engine(const std::string& name) const;
  // As `rate --json` prints it: the newest rated network, and the others that the run still has.
  Json table(const RunDirectory& run) const;

 private:
  Json gain_of_newest() const;

  uint64_t nodes_;
  std::vector<Encounter> encounters_, between_networks_;
  std::vector<NetworkRating> networks_;
  std::map<std::string, FittedRating> outside_engines_;
};

// Adds `elo`, `elo_low`, `elo_high` and `games`.
Json row_with(Json row, const FittedRating& rating);

void store_rating_table(const RunDirectory& run, const Json& table);

}  // namespace shahmat
