#pragma once

#include "nn/network.h"
#include "rundir/layout/run_directory.h"

// How much a network has learned, where Lc0 or an earlier release did not record it. Too high a
// guess only slows the first steps, while too low a one damages the network.
namespace shahmat {

// That the run's first network had learned from; 0 if it was untrained.
uint64_t guess_inherited_positions(const RunDirectory& run);

// Fills in `inherited_positions`. `origin` is the file or the run that it was read from.
void guess_ancestry_if_unrecorded(Network& network, const fs::path& origin);

}  // namespace shahmat
