#pragma once

#include "tests/nn/warp/emulator.h"
#include "tests/nn/warp/global_memory.h"

namespace shahmat::warp {

// While it lives, the CPU has the fused paths, and runs their kernels in the emulator.
class EmulatedGpu {
 public:
  EmulatedGpu();
  ~EmulatedGpu();

  // Of the launches since the last call.
  static Counts take_counts();

 private:
  GlobalMemory memory_;
};

}  // namespace shahmat::warp
