#pragma once

#include <functional>
#include <map>
#include <string>

#include "nn/kernels/launch.h"
#include "nn/kernels/warp.h"

// Runs code that is written in nn/kernels/warp.h on the CPU, with a fibre for each thread.
namespace shahmat::warp {

// Instructions are counted once for a warp.
struct Counts {
  uint64_t products = 0, shuffles = 0, barriers = 0;
  uint64_t shared_accesses = 0, shared_bytes = 0;
  uint64_t global_accesses = 0, global_bytes = 0;
  std::map<std::string, int> bank_conflicts;  // by the name of the source file
};

// Warps, and the lanes of each, take their turns in an order that follows from the seed. Global
// memory must be GlobalMemory's. Throws Error at the first fault, with its place in the source.
void emulate(const Grid& grid, const std::function<void()>& thread, uint64_t seed, Counts& counts);

}  // namespace shahmat::warp
