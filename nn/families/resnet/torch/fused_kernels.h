#pragma once

#include "nn/families/resnet/resnet_family.h"
#include "nn/torch/input_tensors.h"

// The launches of kernels/fused.h. Everything is fp16, and the weights are tower_weights.h's.
namespace shahmat {

// What the tower's kernel pads it to, or 0 if it is too wide for that.
size_t tower_width(const Architecture& shape);
bool convolves_policy(const Architecture& shape);

// Each is [positions, 8, 8, channels].
struct TowerOutputs {
  at::Tensor policy;  // the sums of a convolutional policy; for any other, the last block's output
  at::Tensor value, moves_left;  // after the head's convolution
};

TowerOutputs run_tower(const Architecture& shape, const at::Tensor& weights,
                       const InputTensors& inputs);

// In place: all of a block that follows its second convolution.
void finish_block(const Architecture& shape, const at::Tensor& weights, const at::Tensor& sums,
                  const at::Tensor& skip);

}  // namespace shahmat
