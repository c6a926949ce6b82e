#include "nn/cpu/simd.h"

#include <hwy/targets.h>

namespace shahmat {

std::string simd_target_name() {
  const int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  return hwy::TargetName(targets & -targets);  // the lowest bit is the best
}

}  // namespace shahmat
