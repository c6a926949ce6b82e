#include <cmath>

#include "base/archive/gzip.h"
#include "base/error.h"
#include "nn/families/resnet/lc0/lc0_network.h"
#include "nn/families/resnet/lc0/lc0_values.h"

namespace shahmat {
namespace {

void write_weights(const Network& network, lc0::Weights& weights) {
  auto next = network.tensors.begin();
  const auto put = [&](lc0::Values& place) { lc0::pack(*next++, place); };
  const auto put_normalised = [&](lc0::Convolution& conv) {
    put(*conv.mutable_weights());
    std::vector<float> gammas = *next++;
    put(*conv.mutable_betas());
    put(*conv.mutable_means());
    const std::vector<float>& variances = *next;
    put(*conv.mutable_variances());
    // Sixteen bits are coarse for a small variance beside a large one; the gamma makes up for it.
    const std::vector<float> stored = lc0::unpack(conv.variances());
    for (size_t i = 0; i < gammas.size(); ++i)
      gammas[i] *= std::sqrt((stored[i] + kBatchNormEpsilon) / (variances[i] + kBatchNormEpsilon));
    lc0::pack(gammas, *conv.mutable_gammas());
  };
  for (int block = 0; block < network.shape["blocks"]; ++block) weights.add_blocks();
  lc0::for_each_layer(network.shape, weights, put_normalised, put);
}

}  // namespace

std::string encode_lc0_network(const Network& network) {
  const Architecture& shape = network.shape;
  if (shape.family != &resnet_family()) {
    throw InputError("Lc0 has no ", shape.family->name,
                     " networks: only a resnet can be written for it");
  }
  lc0::Net net;
  net.set_magic(lc0::kMagic);
  net.mutable_least_version()->set_second(has_mish(shape) ? 29 : 21);
  net.mutable_training()->set_steps(std::min<uint64_t>(network.steps, UINT32_MAX));
  net.mutable_format()->set_encoding(1);
  lc0::Architecture& architecture = *net.mutable_format()->mutable_architecture();
  architecture.set_input(1);
  architecture.set_output(lc0::WdlValue);
  architecture.set_body(shape["se_width"] > 0 ? lc0::SeBody : lc0::PlainBody);
  architecture.set_policy(shape["policy_channels"] > 0 ? lc0::DensePolicy
                                                       : lc0::ConvolutionalPolicy);
  architecture.set_value(lc0::WdlValue);
  architecture.set_moves_left(1);
  architecture.set_activation(has_mish(shape) ? 1 : 0);

  Network scaled = network;
  lc0::scale_to_plies(scaled);
  write_weights(scaled, *net.mutable_weights());
  return gzip(net.SerializeAsString());
}

}  // namespace shahmat
