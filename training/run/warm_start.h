#pragma once

#include "rundir/heartbeat.h"
#include "training/config/run_config.h"
#include "training/run/run.h"

namespace shahmat {

// Trains the sparse preset's network from zero, and then the run's own on those games, each as a
// run of its own inside this one. Returns the state from which the run begins, or nothing after a
// stop; the next call then goes on from there.
std::optional<Checkpoint> warm_start(const RunOptions& run, const RunConfig& config,
                                     Heartbeat& heartbeat, const std::stop_token& stop,
                                     const Observer& observer);

}  // namespace shahmat
