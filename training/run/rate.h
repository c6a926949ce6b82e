#pragma once

#include <stop_token>

#include "base/report/json.h"
#include "base/report/observer.h"
#include "nn/host/network_host.h"
#include "training/rating/tournament.h"

namespace shahmat {

struct RateOptions {
  // By default, as the run's settings say.
  std::optional<uint64_t> nodes{};
  std::optional<int> games{};  // of each network

  std::string stockfish{};  // a program to rate beside them
  bool follow = false;      // rates new networks until the run is finished
  Compute compute{};
  int threads = 1;
  std::optional<int> games_at_once{};
  uint64_t seed = 1;
};

// Throws InputError if there is no run.
TournamentOptions tournament_options(const RunDirectory& run, const RateOptions& options,
                                     const std::stop_token& stop, const Observer& observer);

// These return the table that docs/ratings.md describes.

// Rates all of a run's networks. Null if the stop came before the run had begun.
Json rate(const RunDirectory& run, const RateOptions& options, const std::stop_token& stop = {},
          const Observer& observer = {});
// Measures the fixed references anew, on the CPU, through players written as NET[,nodes=N].
Json measure_references(const std::vector<std::string>& players, const RateOptions& options,
                        const Observer& observer = {});

}  // namespace shahmat
