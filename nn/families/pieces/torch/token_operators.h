#pragma once

#include "nn/families/pieces/pieces_family.h"
#include "nn/torch/family_model.h"

namespace shahmat::pieces {

// What the model does with a batch's tokens, which are the rows of one matrix.
class TokenOperators {
 public:
  virtual ~TokenOperators() = default;

  // For each row of `chosen`, the sum of the table's rows that it names, but for `none`.
  virtual at::Tensor gather(const at::Tensor& table, const at::Tensor& chosen,
                            std::optional<int> none = {}) const = 0;
  // `count` sums, to which each row of `values` is added as `places` says.
  virtual at::Tensor add_up(const at::Tensor& values, const at::Tensor& places,
                            int64_t count) const = 0;
  // rows * matrix.mT()
  virtual at::Tensor product(const at::Tensor& rows, const at::Tensor& matrix) const = 0;
  virtual at::Tensor dense(const at::Tensor& rows, const at::Tensor& matrix,
                           const at::Tensor& biases, bool rectifies) const;
  virtual at::Tensor normalised(const at::Tensor& tokens) const;
  // The tensors are a layer's.
  virtual at::Tensor layer(const at::Tensor& tokens, std::span<const at::Tensor> tensors) const = 0;

  // The outputs of the sparse network that has these tensors.
  virtual Heads sparse(const Tensors& tensors, const InputTensors& inputs) const = 0;

  at::Tensor first_tokens;  // of each position
  at::Tensor positions;     // of each token
  at::Tensor facts;         // of each token
  at::Tensor is_piece;      // of each token, if some are padding
};

// Every position has all kMaxTokens, so that no size depends on the data.
class PaddedOperators : public TokenOperators {
 public:
  explicit PaddedOperators(const InputTensors& inputs);

  at::Tensor product(const at::Tensor& rows, const at::Tensor& matrix) const override;
  at::Tensor layer(const at::Tensor& tokens, std::span<const at::Tensor> tensors) const override;
  Heads sparse(const Tensors& tensors, const InputTensors& inputs) const override;
  // From each token's queries, keys and values, and the biases of the relations.
  virtual at::Tensor attended(const at::Tensor& inputs, const at::Tensor& biases) const = 0;
};

std::unique_ptr<PaddedOperators> stock_operators(const InputTensors& inputs);
// Padded too, but on our own kernels where LibTorch's are slow.
std::unique_ptr<PaddedOperators> gpu_operators(const InputTensors& inputs);
// Without padding, on our own kernels. On the CPU alone, and not in the GPU check's build.
std::unique_ptr<TokenOperators> fused_operators(const InputTensors& inputs);

}  // namespace shahmat::pieces
