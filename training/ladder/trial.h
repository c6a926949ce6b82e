#pragma once

#include <stop_token>

#include "base/report/observer.h"
#include "nn/host/network_host.h"
#include "rundir/ladder_record.h"
#include "training/config/run_config.h"

namespace shahmat {

struct Venue {
  Compute compute{};
  int threads = 1;
  Observer observer{};
  std::stop_token stop{};
};

// Plays the two as ladder.match says. Returns nothing after a stop.
std::optional<LadderMatch> hold_trial(const Network& successor, const Network& predecessor,
                                      const RunConfig& config, uint64_t seed, const Venue& venue);

}  // namespace shahmat
