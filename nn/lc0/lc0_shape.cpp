#include "nn/lc0/lc0_shape.h"

#include <algorithm>

#include "base/error.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/families/resnet/resnet_family.h"
#include "nn/families/transformer/transformer_family.h"
#include "nn/lc0/lc0_places.h"

namespace shahmat::lc0 {
namespace {

using Sizes = shahmat::Architecture::Values;

uint32_t code_of(Activation activation) {
  return kActivationCodes.at(static_cast<size_t>(activation));
}

void mend_attention_body(const Weights& weights, Architecture& header) {
  if (header.body() == SeBody && weights.layers_size() > 0) {
    header.set_body(AttentionBody);
    if (weights.has_smolgen()) {
      header.set_ffn_activation(code_of(Activation::SquaredRelu));
      header.set_smolgen_activation(code_of(Activation::Swish));
    }
  }
  if (header.body() == EarlyBodyWithSets) header.set_body(BodyWithSets);
  if (header.body() == AttentionBody && weights.has_value_sets() && weights.has_policy_sets()) {
    header.set_body(BodyWithSets);
    header.set_embedding(DenseEmbedding);
  }
}

void check_body(const Architecture& header, const Weights& weights) {
  const uint32_t body = header.body();
  if (body < OldPlainBody || body > BodyWithSets) refuse(concat("with the unknown body ", body));
  if (body < AttentionBody && weights.layers_size() == 0) return;
  if (body < AttentionBody || weights.blocks_size() > 0)
    refuse("with both a tower and attention in its body");
  if (header.policy() != AttentionPolicy) refuse("with an attention body but no attention policy");
  if (header.embedding() > DenseEmbedding)
    refuse(concat("with the unknown embedding ", header.embedding()));
}

int activation_of(uint32_t code, const Architecture& header) {
  if (code == 0) return static_cast<int>(header.activation());
  const size_t found = std::ranges::find(kActivationCodes, code) - kActivationCodes.begin();
  if (found == kActivationCodes.size())
    refuse(concat("with the activation ", code, code == 9 ? " (softmax)" : ""));
  return static_cast<int>(found);
}

// For a setting whose 0 stands for `usual`.
int unless(int usual, int size) { return size == usual ? 0 : size; }

int heads_of(uint32_t count) { return static_cast<int>(std::min<uint32_t>(count, INT32_MAX)); }

void check_layers(const google::protobuf::RepeatedPtrField<EncoderLayer>& layers,
                  bool has_smolgen) {
  for (const EncoderLayer& layer : layers) {
    const Attention& own = layer.attention();
    if (own.has_relative_queries() || own.has_relative_keys() || own.has_relative_values())
      refuse("with relative position encodings");
    if (own.has_smolgen() != has_smolgen)
      refuse("with smolgen in only some layers of its body, or in its policy");
  }
}

void add_attention_policy(const Weights& weights, Sizes& sizes) {
  const int width = sizes["policy_width"] = size_of(weights.policy_biases());
  if (width == 0) throw InputError("its attention policy has no embedding");
  sizes["policy_key_width"] = unless(width, size_of(weights.policy_query_biases()));
  sizes["policy_layers"] = weights.policy_layers_size();
  if (weights.policy_layers().empty()) return;
  check_layers(weights.policy_layers(), false);
  const EncoderLayer& first = weights.policy_layers(0);
  sizes["policy_heads"] = heads_of(weights.policy_attention_heads());
  sizes["policy_attention_width"] = unless(width, size_of(first.attention().query_biases()));
  sizes["policy_ffn_width"] = unless(width, size_of(first.ffn().up_biases()));
}

void add_tower(const Architecture& header, const Weights& weights, Sizes& sizes) {
  sizes.insert({{"width", size_of(weights.stem().weights()) / (kInputPlanes * 9)},
                {"blocks", weights.blocks_size()},
                {"value_channels", channels_of(weights.value())}});
  for (const Block& block : weights.blocks()) {
    sizes["se_width"] = size_of(weights.blocks(0).excitation().biases1());
    if (size_of(block.excitation().biases1()) != sizes["se_width"])
      refuse("whose blocks differ in their SE layers");
  }
  if (header.policy() == DensePolicy) sizes["policy_channels"] = channels_of(weights.policy());
  if (header.policy() == ConvolutionalPolicy && size_of(weights.policy().means()) > 0)
    refuse("with batch norm on its policy's logits");
  if (header.moves_left() == 1) sizes["moves_left_channels"] = channels_of(weights.moves_left());
}

void add_transformer(const Architecture& header, const Weights& weights, Sizes& sizes) {
  if (weights.layers().empty()) throw InputError("its attention body has no layers");
  const EncoderLayer& first = weights.layers(0);
  check_layers(weights.layers(), first.attention().has_smolgen());
  const bool has_gates = size_of(weights.gate_factors()) > 0;
  if (has_gates != (size_of(weights.gate_shifts()) > 0)) refuse("with only one of its two gates");
  const int width = size_of(weights.embedding_biases());
  const int ffn_width = size_of(first.ffn().up_biases());
  sizes.insert({{"width", width},
                {"layers", weights.layers_size()},
                {"heads", heads_of(weights.heads())},
                {"attention_width", unless(width, size_of(first.attention().query_biases()))},
                {"ffn_width", unless(width, ffn_width)},
                {"gates", has_gates ? 1 : 0},
                {"ffn_activation", activation_of(header.ffn_activation(), header)},
                {"smolgen_channels", 0},
                {"value_channels", size_of(weights.value_embedding_biases())}});
  sizes["policy_width"] = unless(width, sizes["policy_width"]);
  if (header.embedding() == DenseEmbedding) {
    sizes["dense_width"] = size_of(weights.board_biases()) / 64;
    sizes["embedding_ffn_width"] = unless(ffn_width, size_of(weights.embedding_ffn().up_biases()));
    if (sizes["dense_width"] == 0) throw InputError("its dense embedding has no weights");
  }
  if (first.attention().has_smolgen()) {
    const Smolgen& smolgen = first.attention().smolgen();
    sizes["smolgen_channels"] = std::max(size_of(smolgen.compress()) / std::max(width, 1), 1);
    sizes["smolgen_hidden"] = size_of(smolgen.biases1());
    sizes["smolgen_size"] = size_of(weights.smolgen()) / (64 * 64);
    sizes["smolgen_activation"] = activation_of(header.smolgen_activation(), header);
  }
  if (header.moves_left() == 1)
    sizes["moves_left_channels"] = size_of(weights.moves_left_embedding_biases());
}

}  // namespace

Architecture mended_header(const Net& net) {
  Architecture header = net.format().architecture();
  if (!net.format().has_architecture()) {
    header.set_input(1);
    header.set_body(OldPlainBody);
  }
  if (header.body() == OldPlainBody || header.body() == OldSeBody) {
    header.set_policy(DensePolicy);
    header.set_value(ScalarValue);
  }
  if (net.has_onnx_model() || header.body() == OnnxBody) refuse("in ONNX form");
  mend_attention_body(net.weights(), header);
  check_body(header, net.weights());
  if (header.policy() < DensePolicy || header.policy() > AttentionPolicy)
    refuse(concat("with the unknown policy head ", header.policy()));
  if (header.value() != ScalarValue && header.value() != WdlValue)
    refuse(header.value() == 3 ? "with a parametric value head" : "with an unknown value head");
  if (header.input() != 1) {
    refuse(concat("with input format ", header.input(),
                  header.input() == 2 ? " (castling-rook planes)" : " (canonicalised planes)"));
  }
  if (header.activation() > 1 || header.moves_left() > 1)
    refuse("with an unknown activation or moves-left head");
  return header;
}

shahmat::Architecture shape_of(const Architecture& header, const Weights& weights) {
  Sizes sizes{{"head_width", size_of(weights.value_biases1())},
              {"activation", static_cast<int>(header.activation())}};
  if (header.moves_left() == 1)
    sizes["moves_left_width"] = unless(sizes["head_width"], size_of(weights.moves_left_biases1()));
  if (header.policy() == AttentionPolicy) add_attention_policy(weights, sizes);
  const bool is_tower = header.body() < AttentionBody;
  (is_tower ? add_tower : add_transformer)(header, weights, sizes);
  shahmat::Architecture shape(is_tower ? resnet_family() : transformer_family(), sizes);
  check_shape(shape);
  return shape;
}

int channels_of(const Convolution& conv) {
  return std::max(size_of(conv.biases()), size_of(conv.means()));
}

}  // namespace shahmat::lc0
