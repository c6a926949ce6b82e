#include "nn/attention/cpu/encoder_layers.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "nn/cpu/attention.h"

namespace shahmat::attention {
namespace {

// Appends runs of `length` values, each followed by zeros up to `room`.
void append_padded(std::span<const float> values, size_t length, size_t room,
                   std::vector<float>& to) {
  for (; !values.empty(); values = values.subspan(length)) {
    to.insert(to.end(), values.begin(), values.begin() + length);
    to.resize(to.size() + room - length);
  }
}

EncoderStack::Layer layer_of(const WeightSource& source, const std::string& name,
                             const EncoderShape& shape) {
  const size_t size = shape.head_size();
  const size_t room = in_whole_panels(size);
  std::vector<float> weights, biases, merge;
  for (const char* part : {".query", ".key", ".value"}) {
    append_padded(source[name + part + ".weight"], size * shape.width, room * shape.width, weights);
    append_padded(source[name + part + ".bias"], size, room, biases);
  }
  append_padded(source[name + ".merge.weight"], size, room, merge);
  EncoderStack::Layer layer{
      Dense(weights, biases, biases.size(), source.in_integers),
      Dense(merge, source[name + ".merge.bias"], shape.width, source.in_integers),
      Norm(source, name + ".norm", shape.epsilon), Ffn(source, name + ".ffn", shape.epsilon)};
  if (shape.smolgen_channels == 0) return layer;
  layer.compress = Dense(source, name + ".compress");
  layer.smolgen1 = Dense(source, name + ".smolgen1");
  layer.smolgen2 = Dense(source, name + ".smolgen2");
  layer.smolgen1_norm = Norm(source, name + ".smolgen1", kSmolgenEpsilon);
  layer.smolgen2_norm = Norm(source, name + ".smolgen2", kSmolgenEpsilon);
  return layer;
}

}  // namespace

Ffn::Ffn(const WeightSource& source, const std::string& name, float epsilon)
    : up(source, name + ".up"),
      down(source, name + ".down"),
      norm(source, name + ".norm", epsilon) {}

EncoderStack::EncoderStack(const WeightSource& source, const std::string& prefix, int count,
                           const EncoderShape& given)
    : shape(given) {
  for (int layer = 0; layer < count; ++layer)
    layers.push_back(layer_of(source, concat(prefix, layer), shape));
  if (shape.smolgen_channels > 0) smolgen = Dense(source, "smolgen");
}

Policy::Policy(const WeightSource& source, const PolicyShape& shape)
    : activation(shape.activation),
      embedding(source, "policy.embedding"),
      query(source, "policy.query"),
      key(source, "policy.key"),
      promotions(source, "policy.promotions"),
      encoders(source, "policy.layer", shape.layers, shape.encoder) {}

void EncoderPasses::add_branch(const Dense& last, const Activations& from, const Norm& norm,
                               float scale, Activations& squares) {
  apply(last, from, branch_);
  kernels.add_scaled(branch_[0], scale, squares.rows() * squares.stride(), squares[0]);
  apply(norm, squares);
}

void EncoderPasses::apply(const Ffn& ffn, const EncoderShape& shape, Activations& squares) {
  apply(ffn.up, squares, first_, shape.ffn_activation);
  add_branch(ffn.down, first_, ffn.norm, shape.branch_scale, squares);
}

void EncoderPasses::set_biases(const EncoderStack& stack, const EncoderStack::Layer& layer,
                               const Activations& squares) {
  const EncoderShape& shape = stack.shape;
  if (shape.smolgen_channels == 0) {
    shares_.resize(squares.rows() / kSquares * shape.heads, kSquares * kSquares);
    std::fill_n(shares_[0], shares_.rows() * shares_.stride(), 0.0F);
    return;
  }
  apply(layer.compress, squares, first_);
  second_.reshape_from(first_, kSquares * shape.smolgen_channels);
  apply(layer.smolgen1, second_, first_, shape.smolgen_activation);
  apply(layer.smolgen1_norm, first_);
  apply(layer.smolgen2, first_, second_, shape.smolgen_activation);
  apply(layer.smolgen2_norm, second_);
  first_.reshape_from(second_, shape.smolgen_size);
  apply(stack.smolgen, first_, shares_);
}

void EncoderPasses::apply(const EncoderStack& stack, Activations& squares) {
  const EncoderShape& shape = stack.shape;
  Attention attention(shape.heads, in_whole_panels(shape.head_size()),
                      1 / std::sqrt(static_cast<float>(shape.head_size())));
  for (const EncoderStack::Layer& layer : stack.layers) {
    set_biases(stack, layer, squares);
    apply(layer.qkv, squares, first_);
    second_.resize(squares.rows(), attention.width());
    for (size_t row = 0; row < squares.rows(); row += kSquares)
      attention.apply({first_[row], first_.stride(), kSquares},
                      shares_[row / kSquares * shape.heads], second_[row]);
    add_branch(layer.merge, second_, layer.norm, shape.branch_scale, squares);
    apply(layer.ffn, shape, squares);
  }
}

void EncoderPasses::set_priors(const Policy& policy, const Activations& squares,
                               std::span<Leaf* const> leaves) {
  apply(policy.embedding, squares, embedded_, policy.activation);
  apply(policy.encoders, embedded_);
  const Activations& queries = first_;
  const Activations& keys = second_;
  const Activations& promotions = branch_;
  apply(policy.query, embedded_, first_);
  apply(policy.key, embedded_, second_);
  apply(policy.promotions, keys, branch_);
  const float scale = 1 / std::sqrt(static_cast<float>(policy.key.outputs));
  for (size_t i = 0; i < leaves.size(); ++i) {
    Leaf& leaf = *leaves[i];
    const int flip = leaf.position().mover() == White ? 0 : 56;
    for (size_t m = 0; m < leaf.moves.size(); ++m) {
      const Move move = leaf.moves[m];
      const size_t to = i * kSquares + (move.to() ^ flip);
      leaf.priors[m] = scale * kernels.dot({queries[i * kSquares + (move.from() ^ flip)], 0, 1},
                                           keys.stride(), keys[to]);
      if (move.promotion() != NoPiece && move.promotion() != Knight)
        leaf.priors[m] +=
            promotions[to][Queen - move.promotion()] + promotions[to][kPromotionRows - 1];
    }
    kernels.softmax(leaf.priors.data(), leaf.moves.size(), 1);
  }
}

}  // namespace shahmat::attention
