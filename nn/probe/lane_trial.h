#pragma once

#include "nn/batching/lane.h"
#include "nn/precision.h"

namespace shahmat {

struct LaneTrial {
  double error = 0;  // as largest_difference() gives it
  double retried_share = 0;
};

// Writes a batch of `positions`, which go round the leaves from number `first` on. Returns its
// rows, which are fewer if its moves run out.
size_t fill_lane(Lane& lane, std::span<const Leaf> leaves, size_t first, size_t positions);

// Evaluations a second, at the best of a few full batches.
double lane_speed(Lane& lane, std::span<const Leaf> leaves);

// Runs one such batch, and compares what comes back.
LaneTrial try_lane(Lane& lane, std::span<const Leaf> expected, size_t first, size_t positions);

// The most that rounding may do to probe_network()'s outputs. Below fp32 it is about three times
// what it does on the CPU.
double rounding_bar(Precision precision);

}  // namespace shahmat
