#pragma once

#include <stop_token>

#include "base/report/observer.h"
#include "rundir/budget.h"
#include "selfplay/worker/run_membership.h"

namespace shahmat {

struct ShiftReport {
  fs::path directory;  // of its shards
  ShardWriter::Totals published;
  std::vector<DeviceReport> devices;
  Resignation::Report resignation;
  uint64_t dropped_games;
};

// A worker in a process of its own plays until its games are done, the limit is reached, or its
// run, if it has one, lets it go. Throws Error, having saved, if the disk is nearly full.
ShiftReport work_shift(Worker& worker, const Budget& limit, RunMembership* run,
                       const std::stop_token& stop, const Observer& observer);

}  // namespace shahmat
