#pragma once

#include "nn/batching/lane.h"
#include "nn/precision.h"

namespace shahmat {

struct LaneTrial {
  double error = 0;  // as largest_difference() gives it
  double retried_share = 0;
};

// Runs one batch of `positions`, which go round the expected leaves from number `first` on, and
// compares what comes back. The batch ends sooner if its moves run out.
LaneTrial try_lane(Lane& lane, std::span<const Leaf> expected, size_t first, size_t positions);

// The most that rounding may do to probe_network()'s outputs. Below fp32 it is about three times
// what it does on the CPU.
double rounding_bar(Precision precision);

}  // namespace shahmat
