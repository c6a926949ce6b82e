#pragma once

#include <ATen/core/Tensor.h>

namespace shahmat {

// A PackedPlanes is this many 64-bit words.
constexpr int64_t kPackedWords = 113;

// A batch on its device, as in BatchBuffers.
struct BatchTensors {
  at::Tensor planes, move_starts, policy_outputs, values, priors;
};

struct OutputSums {
  at::Tensor sums, biases;
};

// All of a resnet that is not a convolution or a product. None of it waits for the device.
struct Operations {
  // [positions, kPackedWords] to [positions, 8, 8, 112].
  at::Tensor (*expand_planes)(const at::Tensor& packed, at::ScalarType type);

  // In place, over channels that come last: activation(gate * (sums + biases) + shift + skip).
  // `excitation` and `skip` may be undefined.
  void (*finish_layer)(const at::Tensor& sums, const at::Tensor& biases, bool mish,
                       const at::Tensor& excitation, const at::Tensor& skip);

  // Writes the batch's values and priors. `places` says where in a position's policy sums each of
  // policy_output()'s numbers is. If any output of a position is not finite, its first value is
  // not.
  void (*finish_outputs)(const OutputSums& policy, const OutputSums& wdl,
                         const OutputSums& moves_left, const at::Tensor& places,
                         const BatchTensors& batch);
};

// One launch each.
Operations own_kernels();
// Several launches each, of nothing but LibTorch's.
Operations stock_operators();

}  // namespace shahmat
