#include "nn/families/pieces/torch/token_operators.h"

#include <ATen/ATen.h>

#include "nn/families/sparse/torch/sparse_model.h"

namespace shahmat::pieces {

at::Tensor TokenOperators::dense(const at::Tensor& rows, const at::Tensor& matrix,
                                 const at::Tensor& biases, bool rectifies) const {
  const at::Tensor sums = product(rows, matrix).add_(biases);
  return rectifies ? sums.relu_() : sums;
}

at::Tensor TokenOperators::normalised(const at::Tensor& tokens) const {
  return at::layer_norm(tokens, {tokens.size(1)}, {}, {}, kNormEpsilon);
}

PaddedOperators::PaddedOperators(const InputTensors& inputs) {
  constexpr int64_t kEach = kMaxTokens;
  const int64_t size = inputs.size();
  const auto numbers = inputs.move_starts.options().dtype(at::kLong);
  first_tokens = at::arange(size, numbers) * kEach;
  positions = at::arange(size * kEach, numbers).floor_divide_(kEach);
  facts = inputs["facts"].reshape({size * kEach, -1});
  is_piece = at::arange(kEach, numbers).lt(inputs["tokens"]).view({-1, 1});
}

at::Tensor PaddedOperators::product(const at::Tensor& rows, const at::Tensor& matrix) const {
  return at::linear(rows, matrix);
}

at::Tensor PaddedOperators::layer(const at::Tensor& tokens,
                                  std::span<const at::Tensor> tensors) const {
  const at::Tensor x =
      tokens.addmm(attended(at::linear(normalised(tokens), tensors[Qkv]), tensors[Relations]),
                   tensors[Merge].mT());
  return x.addmm(dense(normalised(x), tensors[Up], tensors[UpBiases], /*rectifies=*/true),
                 tensors[Down].mT());
}

Heads PaddedOperators::sparse(const Tensors& tensors, const InputTensors& inputs) const {
  return sparse_forward_packed(tensors, inputs, Pass::Evaluate);
}

}  // namespace shahmat::pieces
