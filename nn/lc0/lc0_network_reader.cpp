#include <algorithm>

#include "base/archive/gzip.h"
#include "base/error.h"
#include "nn/families/resnet/resnet_family.h"
#include "nn/lc0/lc0_network.h"
#include "nn/lc0/lc0_places.h"
#include "nn/lc0/lc0_shape.h"

namespace shahmat {
namespace {

constexpr std::string_view kMagicField{"\x0D\xC0\x01\x00\x00", 5};
constexpr size_t kMaxUnpackedBytes = kMaxWeights * sizeof(float);
// Trained weights pack to about three quarters. A small file may be mostly zeros.
constexpr size_t kMaxExpansion = 20;
constexpr size_t kAlwaysUnpackedBytes = 64 << 20;

bool is_text_format(std::string_view bytes) {
  return bytes.starts_with("1\n") || bytes.starts_with("2\n");
}

lc0::Net parse(std::string_view bytes) {
  const ByteSource source = gunzipped(prefixed_source(std::string(bytes)));
  const std::string start = read_up_to(source, 2);
  if (is_text_format(start)) lc0::refuse("in the retired text format");
  const size_t limit =
      std::clamp(kMaxExpansion * bytes.size(), kAlwaysUnpackedBytes, kMaxUnpackedBytes);
  const std::string plain = read_up_to(prefixed_source(start, source), limit);
  if (plain.size() == limit) {
    throw InputError("it unpacks to more than the limit of ", limit >> 20,
                     " MB for a file of its size");
  }
  lc0::Net net;
  if (!net.ParseFromString(plain) || net.magic() != lc0::kMagic)
    throw InputError(plain.starts_with(kMagicField) ? "damaged or cut short"
                                                    : "not an Lc0 network");
  return net;
}

// A plain convolution with biases gets a batch norm that changes nothing.
void take_normalised(const lc0::Convolution& conv, TensorValues& tensors) {
  const size_t channels = channels_of(conv);
  const auto or_all = [&](bool present, const lc0::Values& values, float fill) {
    return present ? lc0::unpack(values) : std::vector<float>(channels, fill);
  };
  const bool normalised = size_of(conv.means()) > 0;
  const bool affine = normalised && size_of(conv.betas()) > 0;
  const std::vector<float> biases = or_all(size_of(conv.biases()) > 0, conv.biases(), 0);
  std::vector<float> means = or_all(normalised, conv.means(), 0);
  if (means.size() != biases.size())
    throw InputError("a layer's biases and means differ in length");
  for (size_t i = 0; i < channels; ++i) means[i] -= biases[i];
  const std::vector<float> variances = or_all(normalised, conv.variances(), 1 - kBatchNormEpsilon);
  if (std::ranges::any_of(variances, [](float value) { return value <= -kBatchNormEpsilon; }))
    throw InputError("a layer has a negative variance");
  tensors.insert(tensors.end(), {lc0::unpack(conv.weights()), or_all(affine, conv.gammas(), 1),
                                 or_all(affine, conv.betas(), 0), means, variances});
}

// tanh(z) is win minus loss for the logits (z, none, -z).
void widen_scalar_value(std::vector<float>& weights, std::vector<float>& biases) {
  constexpr float kNoDrawLogit = -12;
  if (biases.size() != 1) throw InputError("its value head does not give one number");
  const size_t units = weights.size();
  weights.resize(3 * units);
  for (size_t i = 0; i < units; ++i) weights[2 * units + i] = -weights[i];
  biases = {biases[0], kNoDrawLogit, -biases[0]};
}

TensorValues tensors_of(const Layout& layout, const lc0::Places& places, bool has_moves_left) {
  TensorValues tensors;
  Random random(1);
  while (tensors.size() < layout.size()) {
    const TensorSpec& spec = layout[tensors.size()];
    if (!has_moves_left && spec.name.starts_with("moves_left.")) {
      // A head that gives 0 until it is trained.
      tensors.push_back(spec.name.starts_with("moves_left.out") ? std::vector<float>(spec.size())
                                                                : random_tensor(spec, random));
    } else if (places.plain.contains(spec.name)) {
      tensors.push_back(lc0::unpack(*places.plain.at(spec.name)));
    } else {
      take_normalised(*places.normalised.at(spec.name.substr(0, spec.name.rfind('.'))), tensors);
    }
  }
  return tensors;
}

}  // namespace

bool looks_like_lc0_network(std::string_view bytes) {
  return bytes.starts_with(kGzipMagic) || bytes.starts_with(kMagicField) || is_text_format(bytes);
}

Network decode_lc0_network(std::string_view bytes) {
  lc0::Net net = parse(bytes);
  const lc0::Architecture header = lc0::mended_header(net);
  lc0::Weights& weights = *net.mutable_weights();
  if (header.body() == lc0::BodyWithSets) lc0::take_heads_from_sets(weights);
  const Architecture shape = lc0::shape_of(header, weights);
  Network network{shape,
                  tensors_of(tensor_layout(shape), {shape, weights}, header.moves_left() == 1),
                  net.training().steps(), 0, false};
  if (header.value() == lc0::ScalarValue)
    widen_scalar_value(network.tensor("value.out.weight"), network.tensor("value.out.bias"));
  check_tensors(network.shape, network.tensors);
  lc0::scale_from_plies(network);
  return network;
}

}  // namespace shahmat
