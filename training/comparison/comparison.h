#pragma once

#include "training/comparison/milestones.h"
#include "training/run/rate.h"

namespace shahmat {

// Rates the milestones of several runs at the same nodes, and gives the curves that docs/ratings.md
// describes. `options.games` is what a network has on average. The results are kept in the runs;
// after a stop, networks that have none are left out.
Json compare_runs(std::span<const RunDirectory> runs, Axis axis, RateOptions options,
                  const std::stop_token& stop = {}, const Observer& observer = {});

}  // namespace shahmat
