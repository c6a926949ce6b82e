#pragma once

#include "rundir/ladder_record.h"
#include "training/config/run_config.h"
#include "training/learner/checkpoint.h"

namespace shahmat {

// Gives a run's checkpoint the network that the ladder's matches have chosen, unless it has that
// already. A match is recorded first, so a kill after it only puts this off to the next start.
void follow_verdicts(const RunDirectory& run, const RunConfig& own, Checkpoint& checkpoint,
                     const Notify& notify);

// The state of a run that an earlier release stopped in its warm start, if it is one. The second
// stage, if it had begun, becomes the successor.
std::optional<Checkpoint> adopt_warm_start(const RunDirectory& run, const Notify& notify);

}  // namespace shahmat
