#include "nn/attention/torch/attention_model.h"

#include <ATen/ATen.h>

#include "base/text.h"
#include "nn/encoding/lc0_policy.h"

namespace shahmat::attention {
namespace {

at::Tensor activated(const at::Tensor& x, Activation activation) {
  switch (activation) {
    case Activation::Relu: return x.relu();
    case Activation::Mish: return at::mish(x);
    case Activation::Swish: return at::silu(x);
    case Activation::SquaredRelu: return x.relu().square();
    case Activation::Selu: return at::selu(x);
    case Activation::Tanh: return x.tanh();
    case Activation::Logistic: return x.sigmoid();
    default: return x;
  }
}

}  // namespace

NamedLayers::NamedLayers(const Layout& layout, std::span<const at::Tensor> tensors) {
  for (size_t i = 0; i < layout.size(); ++i) tensors_[layout[i].name] = tensors[i];
}

at::Tensor NamedLayers::dense(const std::string& name, const at::Tensor& x,
                              Activation activation) const {
  const auto biases = tensors_.find(name + ".bias");
  return activated(at::linear(x, (*this)[name + ".weight"],
                              biases == tensors_.end() ? at::Tensor() : biases->second),
                   activation);
}

at::Tensor NamedLayers::norm(const std::string& name, const at::Tensor& x, float epsilon) const {
  return at::layer_norm(x, {x.size(-1)}, (*this)[name + ".gamma"], (*this)[name + ".beta"],
                        epsilon);
}

at::Tensor NamedLayers::ffn(const std::string& name, const EncoderShape& shape,
                            const at::Tensor& squares) const {
  const at::Tensor branch =
      dense(name + ".down", dense(name + ".up", squares, shape.ffn_activation));
  return norm(name + ".norm", squares.add(branch, shape.branch_scale), shape.epsilon);
}

at::Tensor NamedLayers::smolgen(const std::string& name, const EncoderShape& shape,
                                const at::Tensor& squares) const {
  at::Tensor x = dense(name + ".compress", squares).flatten(1);
  for (const char* part : {".smolgen1", ".smolgen2"})
    x = norm(name + part, dense(name + part, x, shape.smolgen_activation), kSmolgenEpsilon);
  return dense("smolgen", x.view({-1, shape.smolgen_size}))
      .view({-1, shape.heads, kSquares, kSquares});
}

at::Tensor NamedLayers::encoder(const std::string& name, const EncoderShape& shape,
                                const at::Tensor& squares) const {
  const auto by_head = [&](const char* part) {
    return dense(name + part, squares).unflatten(2, {shape.heads, -1}).transpose(1, 2);
  };
  std::optional<at::Tensor> biases;
  if (shape.smolgen_channels > 0) biases = smolgen(name, shape, squares);
  // On a GPU this is one kernel, which takes the biases too.
  const at::Tensor attended = at::scaled_dot_product_attention(by_head(".query"), by_head(".key"),
                                                               by_head(".value"), biases);
  const at::Tensor branch = dense(name + ".merge", attended.transpose(1, 2).flatten(2));
  return ffn(name + ".ffn", shape,
             norm(name + ".norm", squares.add(branch, shape.branch_scale), shape.epsilon));
}

// By origin and destination; then the promotions, by their two files and the piece.
at::Tensor NamedLayers::policy(const PolicyShape& shape, const at::Tensor& squares) const {
  at::Tensor x = dense("policy.embedding", squares, shape.activation);
  for (int layer = 0; layer < shape.layers; ++layer)
    x = encoder(concat("policy.layer", layer), shape.encoder, x);
  const at::Tensor keys = dense("policy.key", x);
  const at::Tensor logits = (dense("policy.query", x) / std::sqrt(shape.key_width)).bmm(keys.mT());
  const Tensors offsets = dense("policy.promotions", keys.narrow(1, 56, 8))
                              .split_with_sizes({kPromotionRows - 1, 1}, 2);
  const at::Tensor promotions = logits.narrow(1, 48, 8).narrow(2, 56, 8).unsqueeze(3) +
                                (offsets[0] + offsets[1]).unsqueeze(1);
  return at::cat({logits.flatten(1), promotions.flatten(1)}, 1);
}

at::Tensor places_of_logits() {
  std::vector<int16_t> places(kPolicyOutputs);
  for (const Move move : policy_moves()) {
    const int64_t promotion = (file_of(move.from()) * 8 + file_of(move.to())) * 3;
    places[policy_output(move, White)] = static_cast<int16_t>(
        move.promotion() == NoPiece ? move.from() * kSquares + move.to()
                                    : kSquares * kSquares + promotion + Queen - move.promotion());
  }
  return at::tensor(places);
}

}  // namespace shahmat::attention
