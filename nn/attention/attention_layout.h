#pragma once

#include "nn/activation.h"
#include "nn/network.h"

// Lc0's encoder layers and its attention policy, which both a transformer and a resnet can have.
// The tokens are the 64 squares.
namespace shahmat::attention {

constexpr int64_t kSquares = 64;
constexpr float kSmolgenEpsilon = 1e-3F;
constexpr int64_t kPromotionRows = 4;  // queen, rook, bishop, and one for all three

struct EncoderShape {
  int64_t width, heads, attention_width, ffn_width;
  Activation ffn_activation;
  float branch_scale = 1;
  float epsilon = 1e-6F;
  // Smolgen makes attention's biases from the position. Without it, these are 0.
  int64_t smolgen_channels = 0, smolgen_hidden = 0, smolgen_size = 0;
  Activation smolgen_activation = Activation::Swish;

  int64_t head_size() const { return attention_width / heads; }
  // Throws InputError.
  void check() const;
};

struct PolicyShape {
  PolicyShape(const Architecture& shape, Activation of_embedding, Activation of_ffn);

  int64_t inputs, key_width;
  int layers;
  Activation activation;
  EncoderShape encoder;  // its width is the embedding's
};

// Those that PolicyShape reads, but for `width`.
std::vector<Family::Setting> policy_settings();

// A setting for which 0 stands for another's value.
inline int64_t or_else(int setting, int64_t other) { return setting > 0 ? setting : other; }

// NAME.weight and NAME.bias. A gain of 1 keeps the size of what goes through it.
void add_dense(Layout& layout, const std::string& name, int64_t outputs, int64_t inputs,
               float gain = 1, TensorSpec::Role role = TensorSpec::Hidden);
// NAME.gamma and NAME.beta.
void add_norm(Layout& layout, const std::string& name, int64_t width);
// NAME.up, NAME.down and NAME.norm.
void add_ffn(Layout& layout, const std::string& name, const EncoderShape& shape, int64_t ffn_width);
// With smolgen it also needs `smolgen.weight`, which all layers share.
void add_encoder(Layout& layout, const std::string& name, const EncoderShape& shape);
// All begin with `policy.`.
void add_policy(Layout& layout, const PolicyShape& shape);

}  // namespace shahmat::attention
