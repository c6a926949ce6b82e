#pragma once

#include "nn/network.h"

namespace shahmat {

// Evaluates a resnet with the best SIMD this CPU has, in Fp32 or Int16; Auto is Int16. Throws
// InputError for another precision.
EvaluatorFactory resnet_evaluators(const Network& network, Precision precision);

}  // namespace shahmat
