#include <cmath>

#include "base/archive/gzip.h"
#include "base/error.h"
#include "nn/families/resnet/resnet_family.h"
#include "nn/families/transformer/transformer_family.h"
#include "nn/lc0/lc0_network.h"
#include "nn/lc0/lc0_places.h"

namespace shahmat {
namespace {

// From its weights, gammas, betas, means and variances.
void put_normalised(std::span<const std::vector<float>> tensors, lc0::Convolution& conv) {
  lc0::pack(tensors[0], *conv.mutable_weights());
  lc0::pack(tensors[2], *conv.mutable_betas());
  lc0::pack(tensors[3], *conv.mutable_means());
  lc0::pack(tensors[4], *conv.mutable_variances());
  // Sixteen bits are coarse for a small variance beside a large one; the gamma makes up for it.
  const std::vector<float> stored = lc0::unpack(conv.variances());
  std::vector<float> gammas = tensors[1];
  for (size_t i = 0; i < gammas.size(); ++i)
    gammas[i] *= std::sqrt((stored[i] + kBatchNormEpsilon) / (tensors[4][i] + kBatchNormEpsilon));
  lc0::pack(gammas, *conv.mutable_gammas());
}

void write_weights(Network network, lc0::Weights& weights) {
  lc0::scale_to_plies(network);
  const lc0::Places places(network.shape, weights);
  const Layout layout = tensor_layout(network.shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    const std::string& name = layout[i].name;
    if (places.plain.contains(name)) {
      lc0::pack(network.tensors[i], *places.plain.at(name));
    } else if (name.ends_with(".weight")) {
      put_normalised(std::span(network.tensors).subspan(i),
                     *places.normalised.at(name.substr(0, name.rfind('.'))));
    }
  }
  if (network.shape["policy_layers"] > 0)
    weights.set_policy_attention_heads(network.shape["policy_heads"]);
}

// These two return the second number of the first version of Lc0 that reads it.
int describe_tower(const Architecture& shape, lc0::Architecture& header) {
  header.set_body(shape["se_width"] > 0 ? lc0::SeBody : lc0::PlainBody);
  header.set_policy(shape["policy_channels"] > 0 ? lc0::DensePolicy : lc0::ConvolutionalPolicy);
  if (has_attention_policy(shape)) header.set_policy(lc0::AttentionPolicy);
  return has_mish(shape) || has_attention_policy(shape) ? 29 : 21;
}

int describe_attention_body(const Architecture& shape, lc0::Architecture& header,
                            lc0::Weights& weights) {
  const bool is_dense = TransformerShape(shape).is_dense();
  header.set_body(is_dense ? lc0::BodyWithSets : lc0::AttentionBody);
  header.set_embedding(is_dense ? lc0::DenseEmbedding : lc0::MapEmbedding);
  header.set_policy(lc0::AttentionPolicy);
  header.set_ffn_activation(lc0::kActivationCodes.at(shape["ffn_activation"]));
  header.set_smolgen_activation(lc0::kActivationCodes.at(shape["smolgen_activation"]));
  weights.set_heads(shape["heads"]);
  if (is_dense) lc0::put_heads_in_sets(weights);
  return is_dense ? 31 : 30;
}

}  // namespace

std::string encode_lc0_network(const Network& network) {
  const Architecture& shape = network.shape;
  const bool is_tower = shape.family == &resnet_family();
  if (!is_tower && shape.family != &transformer_family()) {
    throw InputError("Lc0 has no ", shape.family->name,
                     " networks: only a resnet or a transformer can be written for it");
  }
  lc0::Net net;
  net.set_magic(lc0::kMagic);
  net.mutable_training()->set_steps(std::min<uint64_t>(network.steps, UINT32_MAX));
  net.mutable_format()->set_encoding(1);
  write_weights(network, *net.mutable_weights());
  lc0::Architecture& header = *net.mutable_format()->mutable_architecture();
  header.set_input(1);
  header.set_output(lc0::WdlValue);
  header.set_value(lc0::WdlValue);
  header.set_moves_left(1);
  header.set_activation(shape["activation"]);
  net.mutable_least_version()->set_second(
      is_tower ? describe_tower(shape, header)
               : describe_attention_body(shape, header, *net.mutable_weights()));
  return gzip(net.SerializeAsString());
}

}  // namespace shahmat
