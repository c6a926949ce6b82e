#pragma once

#include "nn/network.h"

namespace shahmat {

// Evaluates a sparse network in integers, one leaf at a time, with the best SIMD this CPU has.
EvaluatorFactory sparse_evaluators(const Network& network);

}  // namespace shahmat
