#pragma once

#include "nn/attention/attention_layout.h"
#include "nn/torch/family_model.h"

namespace shahmat::attention {

// Applies layers by their names. Squares are [positions, 64, width].
class NamedLayers {
 public:
  // One for each of the layout's.
  NamedLayers(const Layout& layout, std::span<const at::Tensor> tensors);

  const at::Tensor& operator[](const std::string& name) const { return tensors_.at(name); }
  at::Tensor dense(const std::string& name, const at::Tensor& x,
                   Activation activation = Activation::Identity) const;
  at::Tensor norm(const std::string& name, const at::Tensor& x, float epsilon) const;
  at::Tensor ffn(const std::string& name, const EncoderShape& shape,
                 const at::Tensor& squares) const;
  at::Tensor encoder(const std::string& name, const EncoderShape& shape,
                     const at::Tensor& squares) const;
  // A row of logits for each position.
  at::Tensor policy(const PolicyShape& shape, const at::Tensor& squares) const;

 private:
  at::Tensor smolgen(const std::string& name, const EncoderShape& shape,
                     const at::Tensor& squares) const;

  std::map<std::string, at::Tensor> tensors_;
};

// For each policy_output(): where its logit is in such a row. On the CPU.
at::Tensor places_of_logits();

}  // namespace shahmat::attention
