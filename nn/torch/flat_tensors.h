#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <functional>
#include <vector>

#include "nn/network.h"

namespace shahmat {

using Tensors = std::vector<at::Tensor>;

// A network's tensors in one block, grouped by role, so that the optimiser takes a few operations
// and not a few for each tensor. A convolution's channels lie last, as its activations' do.
class FlatTensors {
 public:
  // All zeros, if there are no values.
  FlatTensors(const Architecture& shape, at::Device device, const TensorValues& values = {},
              at::ScalarType type = at::kFloat);

  // In the order of tensor_layout(). They share the block's memory, and autograd takes them for
  // tensors in their own right.
  const Tensors& each() const { return each_; }
  // Those that are learned, in the same order.
  const Tensors& each_learned() const { return each_learned_; }

  const at::Tensor& all() const { return block_; }
  // The start of the block: all but the fixed tensors.
  at::Tensor changing() const { return block_.narrow(0, 0, role_starts_[TensorSpec::Fixed]); }
  at::Tensor with_role(TensorSpec::Role role) const;
  // Copies the block to the host, and leaves the slower rest to the function, for any thread.
  std::function<TensorValues()> snapshot() const;
  TensorValues values() const { return snapshot()(); }

 private:
  at::Tensor block_;
  std::array<int64_t, TensorSpec::Fixed + 2> role_starts_{};
  Tensors each_, each_learned_;
};

// A view with the dimensions in the order in which FlatTensors lays them out.
inline at::Tensor as_laid_out(const at::Tensor& tensor) {
  return tensor.dim() == 4 ? tensor.permute({0, 2, 3, 1}) : tensor;
}

}  // namespace shahmat
