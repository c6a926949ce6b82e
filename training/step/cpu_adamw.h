#pragma once

#include "nn/torch/flat_tensors.h"

namespace shahmat {

struct AdamwStep {
  static constexpr double kBeta1 = 0.9, kBeta2 = 0.99, kEpsilon = 1e-8;

  double number;  // from 1
  double rate, weight_decay;
  double gradient_scale;
  double average_share;  // that the new weights have in their moving average
};

struct AdamwTensors {
  at::Tensor weights, gradient, first_moments, second_moments, averaged;
};

// Clipping, AdamW and the moving average in one pass over the memory, where LibTorch takes three.
void adamw_on_the_cpu(const AdamwTensors& tensors, const AdamwStep& step);

}  // namespace shahmat
