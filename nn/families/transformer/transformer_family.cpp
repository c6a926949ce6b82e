#include "nn/families/transformer/transformer_family.h"

#include <cmath>

#include "base/error.h"
#include "engine/board/attacks.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/families/transformer/cpu/transformer_evaluator.h"

namespace shahmat {
namespace {

using attention::kSquares;
using attention::or_else;

Activation activation_of(const Architecture& shape, const char* setting) {
  return static_cast<Activation>(shape[setting]);
}

void add_embedding(Layout& layout, const Architecture& shape) {
  const TransformerShape sizes(shape);
  const int64_t width = sizes.encoder.width;
  // Few of their inputs are set.
  if (sizes.is_dense())
    attention::add_dense(layout, "board", kSquares * sizes.dense_width, kSquares * kPiecePlanes, 1,
                         TensorSpec::Weight);
  attention::add_dense(layout, "embedding", width, kInputPlanes + sizes.extra_inputs(), 2,
                       TensorSpec::Weight);
  if (sizes.is_dense()) attention::add_norm(layout, "embedding", width);
  if (sizes.has_gates) {
    layout.push_back({"gates.factor", {width, kSquares}, TensorSpec::Bias, 1});
    layout.push_back({"gates.shift", {width, kSquares}, TensorSpec::Bias, 0, 0.1F});
  }
  if (sizes.is_dense())
    attention::add_ffn(layout, "embedding.ffn", sizes.encoder,
                       or_else(shape["embedding_ffn_width"], sizes.encoder.ffn_width));
}

void add_head(Layout& layout, const std::string& name, int64_t width, int64_t channels,
              int64_t hidden, int64_t outputs) {
  attention::add_dense(layout, name + ".embedding", channels, width);
  attention::add_dense(layout, name + ".hidden", hidden, kSquares * channels);
  attention::add_dense(layout, name + ".out", outputs, hidden, 0.03F, TensorSpec::Weight);
}

Layout transformer_layout(const Architecture& shape) {
  const TransformerShape sizes(shape);
  const attention::EncoderShape& encoder = sizes.encoder;
  Layout layout;
  add_embedding(layout, shape);
  if (encoder.smolgen_channels > 0) {
    layout.push_back(TensorSpec::matrix("smolgen.weight", kSquares * kSquares, encoder.smolgen_size,
                                        0.3F, TensorSpec::Weight));
  }
  for (int layer = 0; layer < sizes.layers; ++layer)
    attention::add_encoder(layout, concat("layer", layer), encoder);
  attention::add_policy(layout, sizes.policy);
  add_head(layout, "value", encoder.width, shape["value_channels"], shape["head_width"], 3);
  add_head(layout, "moves_left", encoder.width, shape["moves_left_channels"],
           or_else(shape["moves_left_width"], shape["head_width"]), 1);
  return layout;
}

std::vector<Family::Setting> transformer_settings() {
  const std::vector<std::string_view> any(kActivationNames.begin(), kActivationNames.end());
  const auto choice = [&](const char* name, Activation usual, const char* help) {
    return Family::Setting{
        name, static_cast<int>(usual), 0, static_cast<int>(any.size()) - 1, help, 1, any};
  };
  std::vector<Family::Setting> all{
      {"width", 128, 1, 4096, "channels of a square"},
      {"layers", 4, 1, 64, "layers of attention"},
      {"heads", 4, 1, 256, "of attention; it divides attention_width"},
      {"attention_width", 0, 0, 4096, "of all the heads together; 0 for width"},
      {"ffn_width", 0, 0, 8192, "of the feed-forward layers; 0 for width"},
      {"dense_width", 0, 0, 1024,
       "what the dense embedding gives each square; 0 for the positional map"},
      {"embedding_ffn_width", 0, 0, 8192,
       "of the dense embedding's feed-forward layer; 0 for ffn_width"},
      {"gates",
       1,
       0,
       1,
       "a factor and a shift for each square and channel of the embedding",
       1,
       {"no", "yes"}},
      {"smolgen_channels", 8, 0, 256, "to which smolgen compresses a square; 0 for no smolgen"},
      {"smolgen_hidden", 64, 1, 2048, "its hidden units"},
      {"smolgen_size", 64, 1, 2048, "the numbers from which it makes a head's biases"},
      {"activation", 0, 0, 1, "of the hidden layers", 1, {"relu", "mish"}},
      choice("ffn_activation", Activation::Mish, "of the feed-forward layers"),
      choice("smolgen_activation", Activation::Swish, "of smolgen"),
      {"head_width", 128, 1, 1024, "hidden units of the value head"},
      {"value_channels", 32, 1, 256, "of the value head, for each square"},
      {"moves_left_width", 0, 0, 1024, "hidden units of the moves-left head; 0 for head_width"},
      {"moves_left_channels", 8, 1, 256, "of the moves-left head, for each square"},
      {"policy_width", 0, 0, 4096, "of its policy; 0 for width"}};
  std::ranges::copy(attention::policy_settings(), std::back_inserter(all));
  return all;
}

void check_transformer(const Architecture& shape) {
  const TransformerShape sizes(shape);
  sizes.encoder.check();
  sizes.policy.encoder.check();
}

std::string describe_transformer(const Architecture& shape) {
  const TransformerShape sizes(shape);
  return concat("transformer ", sizes.layers, "x", shape["width"], " (", shape["heads"],
                " heads, feed-forward ", sizes.encoder.ffn_width,
                sizes.is_dense() ? ", dense embedding" : "",
                shape["smolgen_channels"] > 0 ? ", smolgen)" : ")");
}

// Earlier positions start with no weight, or they would drown the present one in noise.
void begin_without_history(Network& network) {
  const size_t inputs = kInputPlanes + TransformerShape(network.shape).extra_inputs();
  std::vector<float>& weights = network.tensor("embedding.weight");
  for (size_t i = 0; i < weights.size(); ++i) {
    if (i % inputs < kHistoryPlanes) weights[i] *= i % inputs < kPlanesPerSlot ? 4 : 0;
  }
}

void adjust_transformer_probe(Network& network) {
  for (const char* name : {"value.out.weight", "moves_left.out.weight"}) {
    for (float& value : network.tensor(name)) value *= 30;
  }
  network.tensor("moves_left.out.bias")[0] += 4;  // clear of where it is clipped
}

}  // namespace

TransformerShape::TransformerShape(const Architecture& shape)
    : layers(shape["layers"]),
      dense_width(shape["dense_width"]),
      has_gates(shape["gates"] == 1),
      activation(activation_of(shape, "activation")),
      encoder{.width = shape["width"],
              .heads = shape["heads"],
              .attention_width = or_else(shape["attention_width"], shape["width"]),
              .ffn_width = or_else(shape["ffn_width"], shape["width"]),
              .ffn_activation = activation_of(shape, "ffn_activation"),
              .branch_scale = std::pow(2 * static_cast<float>(layers), -0.25F),
              .epsilon = is_dense() ? 1e-3F : 1e-6F,
              .smolgen_channels = shape["smolgen_channels"],
              .smolgen_hidden = shape["smolgen_hidden"],
              .smolgen_size = shape["smolgen_size"],
              .smolgen_activation = activation_of(shape, "smolgen_activation")},
      policy(shape, activation, encoder.ffn_activation) {}

std::vector<float> positional_map() {
  std::vector<float> map(kSquares * kSquares);
  for (Square from = 0; from < 64; ++from) {
    for (const Square to : Squares{attacks_of<Queen>(from, 0) | knight_attacks(from)})
      map[from * kSquares + to] = 1;
    map[from * kSquares + from] = -1;
  }
  return map;
}

const Family& transformer_family() {
  static const Family family{.name = "transformer",
                             .settings = transformer_settings(),
                             .encoders = {&lc0_encoder()},
                             .layout = transformer_layout,
#ifndef SHAHMAT_CORE_ONLY
                             .cpu_evaluators = transformer_evaluators,
                             .cpu_has_fp32 = true,
#endif
                             .check = check_transformer,
                             .describe = describe_transformer,
                             .adjust_first_weights = begin_without_history,
                             .adjust_probe = adjust_transformer_probe};
  return family;
}

}  // namespace shahmat
