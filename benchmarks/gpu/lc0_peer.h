#pragma once

#include "benchmarks/gpu/checks.h"
#include "nn/network.h"

namespace shahmat::gpu_check {

// Evaluations a second of Setup::lc0 on this resnet, by its own benchmark over that many batches.
double lc0_rate(const Setup& setup, const Network& network, size_t batches);

}  // namespace shahmat::gpu_check
