#pragma once

#include "nn/network.h"

namespace shahmat {

const Family& resnet_family();

constexpr float kBatchNormEpsilon = 1e-5F;

inline bool has_mish(const Architecture& shape) { return shape["activation"] == 1; }

}  // namespace shahmat
