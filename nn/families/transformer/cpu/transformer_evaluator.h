#pragma once

#include "nn/network.h"

namespace shahmat {

// Without LibTorch. In int16 unless fp32 is asked for.
EvaluatorFactory transformer_evaluators(const Network& network, Precision precision);

}  // namespace shahmat
