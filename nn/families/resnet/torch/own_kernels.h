#pragma once

#include "nn/torch/input_tensors.h"

// All of a resnet that is not a convolution or a product, in one launch each.
namespace shahmat {

struct OutputSums {
  at::Tensor sums, biases;
};

// From a PackedPlanes in each row to [positions, 8, 8, 112].
at::Tensor expand_planes(const at::Tensor& packed, at::ScalarType type);

// In place, over channels that come last: activation(gate * (sums + biases) + shift + skip).
// `excitation` and `skip` may be undefined.
void finish_layer(const at::Tensor& sums, const at::Tensor& biases, bool mish,
                  const at::Tensor& excitation, const at::Tensor& skip);

// The end of DeviceModel::evaluate(). `places` is places_of_logits().
void finish_outputs(const OutputSums& policy, const OutputSums& wdl, const OutputSums& moves_left,
                    const at::Tensor& places, const InputTensors& inputs, const at::Tensor& values,
                    const at::Tensor& priors);

}  // namespace shahmat
