#pragma once

#include "rundir/layout/run_directory.h"
#include "rundir/life.h"

namespace shahmat {

struct WorkerStatus {
  uint64_t games = 0, positions = 0;  // of all that there have ever been
  Json live = Json::array();
  Json lost = Json::array();  // silent without having stopped, and not replaced by a requeue
};

// Each worker's row, with `flags` that say in words what is wrong with it. `learner` is the
// learner's heartbeat.
WorkerStatus read_worker_status(const RunDirectory& run, const Json& learner,
                                const FileClock& clock);

}  // namespace shahmat
