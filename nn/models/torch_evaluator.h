#pragma once

#include "nn/network.h"
#include "nn/torch/device.h"

namespace shahmat {

// Evaluates any family by its LibTorch model, eagerly and with no tuning: the reference for the
// fast evaluators.
EvaluatorFactory torch_evaluators(const Network& network, Device device, size_t batch_size = 32,
                                  Precision precision = Precision::Fp32);

}  // namespace shahmat
