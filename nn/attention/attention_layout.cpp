#include "nn/attention/attention_layout.h"

#include <numbers>

#include "base/error.h"

namespace shahmat::attention {
namespace {

// DeepNorm's (Wang and others, 2022), without which a deep stack of these layers is hard to start.
float branch_gain(const EncoderShape& shape) {
  return shape.branch_scale / std::numbers::sqrt2_v<float>;
}

}  // namespace

void EncoderShape::check() const {
  if (attention_width % heads != 0)
    throw InputError("an attention width of ", attention_width, " is no multiple of its ", heads,
                     " heads");
}

PolicyShape::PolicyShape(const Architecture& shape, Activation of_embedding, Activation of_ffn)
    : inputs(shape["width"]),
      key_width(or_else(shape["policy_key_width"], or_else(shape["policy_width"], inputs))),
      layers(shape["policy_layers"]),
      activation(of_embedding),
      encoder{or_else(shape["policy_width"], inputs), shape["policy_heads"], 0, 0, of_ffn} {
  encoder.attention_width = or_else(shape["policy_attention_width"], encoder.width);
  encoder.ffn_width = or_else(shape["policy_ffn_width"], encoder.width);
}

std::vector<Family::Setting> policy_settings() {
  return {{"policy_key_width", 0, 0, 4096,
           "of the attention policy's queries and keys; 0 for policy_width"},
          {"policy_layers", 0, 0, 16, "encoder layers in the attention policy, if it has one"},
          {"policy_heads", 1, 1, 256, "of those layers; it divides their attention width"},
          {"policy_attention_width", 0, 0, 4096, "of all their heads together; 0 for policy_width"},
          {"policy_ffn_width", 0, 0, 8192, "of their feed-forward parts; 0 for policy_width"}};
}

void add_dense(Layout& layout, const std::string& name, int64_t outputs, int64_t inputs, float gain,
               TensorSpec::Role role) {
  layout.push_back(TensorSpec::matrix(name + ".weight", outputs, inputs, gain, role));
  layout.push_back({name + ".bias", {outputs}, TensorSpec::Bias});
}

void add_norm(Layout& layout, const std::string& name, int64_t width) {
  layout.push_back({name + ".gamma", {width}, TensorSpec::Bias, 1});
  layout.push_back({name + ".beta", {width}, TensorSpec::Bias});
}

void add_ffn(Layout& layout, const std::string& name, const EncoderShape& shape,
             int64_t ffn_width) {
  add_dense(layout, name + ".up", ffn_width, shape.width);
  add_dense(layout, name + ".down", shape.width, ffn_width, branch_gain(shape));
  add_norm(layout, name + ".norm", shape.width);
}

void add_encoder(Layout& layout, const std::string& name, const EncoderShape& shape) {
  add_dense(layout, name + ".query", shape.attention_width, shape.width);
  add_dense(layout, name + ".key", shape.attention_width, shape.width);
  layout.back().role = TensorSpec::Fixed;  // it adds the same to all of a query's logits
  add_dense(layout, name + ".value", shape.attention_width, shape.width);
  if (shape.smolgen_channels > 0) {
    const int64_t generated = shape.heads * shape.smolgen_size;
    layout.push_back(
        TensorSpec::matrix(name + ".compress.weight", shape.smolgen_channels, shape.width));
    add_dense(layout, name + ".smolgen1", shape.smolgen_hidden, kSquares * shape.smolgen_channels);
    add_norm(layout, name + ".smolgen1", shape.smolgen_hidden);
    add_dense(layout, name + ".smolgen2", generated, shape.smolgen_hidden);
    add_norm(layout, name + ".smolgen2", generated);
  }
  add_dense(layout, name + ".merge", shape.width, shape.attention_width, branch_gain(shape));
  add_norm(layout, name + ".norm", shape.width);
  add_ffn(layout, name + ".ffn", shape, shape.ffn_width);
}

void add_policy(Layout& layout, const PolicyShape& shape) {
  add_dense(layout, "policy.embedding", shape.encoder.width, shape.inputs);
  for (int layer = 0; layer < shape.layers; ++layer)
    add_encoder(layout, concat("policy.layer", layer), shape.encoder);
  add_dense(layout, "policy.query", shape.key_width, shape.encoder.width, 0.3F);
  add_dense(layout, "policy.key", shape.key_width, shape.encoder.width);
  layout.push_back(TensorSpec::matrix("policy.promotions.weight", kPromotionRows, shape.key_width,
                                      0.1F, TensorSpec::Weight));
}

}  // namespace shahmat::attention
