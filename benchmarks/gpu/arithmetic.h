#pragma once

#include "benchmarks/gpu/checks.h"

namespace shahmat::gpu_check {

// The floating-point operations of a position's products, for a resnet or a pieces network. As is
// usual, a filter counts where it lies off the board; and a position has 32 pieces.
double operations_of(const Architecture& shape);

// Those of a second of the first device, in a large product of random fp16 matrices.
double measured_limit(const Setup& setup);

}  // namespace shahmat::gpu_check
