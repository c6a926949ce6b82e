#pragma once

#include "rundir/layout/run_directory.h"

namespace shahmat {

// Keeps the newest few networks, the last of each learner, which was that command's result, and of
// the rest one for each growth of the step count by half.
void thin_networks(const RunDirectory& run);

// Keeps the newest few.
void thin_checkpoints(const RunDirectory& run);

}  // namespace shahmat
