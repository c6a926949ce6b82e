#pragma once

#include "nn/torch/flat_tensors.h"

namespace shahmat {

// In place, and each to the length of a usual step of Adam's.
void orthogonalise(const Tensors& matrices, bool small_ones_together);

// One step of Muon (Jordan and others, 2024) on the hidden matrices: each moves along its momentum
// with all singular values made about equal. The step is as long as AdamW's usually is, so one
// learning rate serves both. It overwrites their gradient, and changes nothing else unless
// `finite`.
void muon_step(const Architecture& shape, const FlatTensors& weights, const FlatTensors& gradient,
               const FlatTensors& momentum, const at::Tensor& rate, double weight_decay,
               const at::Tensor& finite);

}  // namespace shahmat
