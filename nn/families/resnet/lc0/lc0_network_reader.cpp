#include <algorithm>

#include "base/archive/gzip.h"
#include "base/error.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/families/resnet/lc0/lc0_network.h"
#include "nn/families/resnet/lc0/lc0_values.h"

namespace shahmat {
namespace {

constexpr std::string_view kMagicField{"\x0D\xC0\x01\x00\x00", 5};
// The largest residual network that the family allows takes 1.2 GB in fp32.
constexpr size_t kMaxUnpackedBytes = size_t{1300} << 20;
// Trained weights pack to about three quarters. A small file may be mostly zeros.
constexpr size_t kMaxExpansion = 20;
constexpr size_t kAlwaysUnpackedBytes = 64 << 20;

bool is_text_format(std::string_view bytes) {
  return bytes.starts_with("1\n") || bytes.starts_with("2\n");
}

[[noreturn]] void refuse(const std::string& kind) {
  throw InputError("it is an Lc0 network ", kind,
                   "; only residual networks on the classical 112 planes are supported");
}

lc0::Net parse(std::string_view bytes) {
  const ByteSource source = gunzipped(prefixed_source(std::string(bytes)));
  const std::string start = read_up_to(source, 2);
  if (is_text_format(start)) refuse("in the retired text format");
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

// With what old files leave unsaid.
lc0::Architecture architecture_of(const lc0::Net& net) {
  lc0::Architecture architecture = net.format().architecture();
  if (!net.format().has_architecture()) {
    architecture.set_input(1);
    architecture.set_body(lc0::OldPlainBody);
  }
  const uint32_t body = architecture.body();
  if (body == lc0::OldPlainBody || body == lc0::OldSeBody) {
    architecture.set_policy(lc0::DensePolicy);
    architecture.set_value(lc0::ScalarValue);
  }
  if (net.has_onnx_model() || body == 5) refuse("in ONNX form");
  if (body == 6 || body == 7 || body == 134 || net.weights().attention_layers_size() > 0)
    refuse("with an attention body (a transformer)");
  if (body < lc0::OldPlainBody || body > lc0::SeBody)
    refuse(concat("with the unknown body ", body));
  if (architecture.policy() == lc0::AttentionPolicy) refuse("with an attention policy head");
  if (architecture.policy() != lc0::DensePolicy &&
      architecture.policy() != lc0::ConvolutionalPolicy)
    refuse(concat("with the unknown policy head ", architecture.policy()));
  if (architecture.value() != lc0::ScalarValue && architecture.value() != lc0::WdlValue)
    refuse(architecture.value() == 3 ? "with a parametric value head"
                                     : "with an unknown value head");
  if (architecture.input() != 1) {
    refuse(
        concat("with input format ", architecture.input(),
               architecture.input() == 2 ? " (castling-rook planes)" : " (canonicalised planes)"));
  }
  if (architecture.activation() > 1 || architecture.moves_left() > 1)
    refuse("with an unknown activation or moves-left head");
  return architecture;
}

int size_of(const lc0::Values& values) { return static_cast<int>(lc0::count_of(values)); }

int channels_of(const lc0::Convolution& conv) {
  return std::max(size_of(conv.biases()), size_of(conv.means()));
}

Architecture shape_of(const lc0::Architecture& architecture, const lc0::Weights& weights) {
  Architecture::Values shape{{"width", size_of(weights.stem().weights()) / (kInputPlanes * 9)},
                             {"blocks", weights.blocks_size()},
                             {"head_width", size_of(weights.value_biases1())},
                             {"value_channels", channels_of(weights.value())},
                             {"activation", static_cast<int>(architecture.activation())}};
  for (const lc0::Block& block : weights.blocks()) {
    shape["se_width"] = size_of(weights.blocks(0).excitation().biases1());
    if (size_of(block.excitation().biases1()) != shape["se_width"])
      throw InputError("its blocks differ in their SE layers, which is not supported");
  }
  if (architecture.policy() == lc0::DensePolicy)
    shape["policy_channels"] = channels_of(weights.policy());
  if (architecture.moves_left() == 1) {
    shape["moves_left_channels"] = channels_of(weights.moves_left());
    const int units = size_of(weights.moves_left_biases1());
    shape["moves_left_width"] = units == shape["head_width"] ? 0 : units;
  }
  return Architecture(resnet_family(), shape);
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

// One that gives 0 until it is trained.
void invent_moves_left_head(Network& network) {
  Architecture headed = network.shape;
  headed.settings["blocks"] = 1;
  Network fresh = random_network(headed, 1);
  std::ranges::fill(fresh.tensor("moves_left.out.weight"), 0.0F);
  for (const TensorSpec& spec : tensor_layout(headed)) {
    if (spec.name.starts_with("moves_left.")) network.tensor(spec.name) = fresh.tensor(spec.name);
  }
}

}  // namespace

bool looks_like_lc0_network(std::string_view bytes) {
  return bytes.starts_with(kGzipMagic) || bytes.starts_with(kMagicField) || is_text_format(bytes);
}

Network decode_lc0_network(std::string_view bytes) {
  lc0::Net net = parse(bytes);
  const lc0::Architecture architecture = architecture_of(net);
  lc0::Weights& weights = *net.mutable_weights();
  Network network{shape_of(architecture, weights), {}, net.training().steps(), 0, false};
  if (architecture.policy() != lc0::DensePolicy && size_of(weights.policy().means()) > 0)
    refuse("with batch norm on its policy's logits");
  lc0::for_each_layer(
      network.shape, weights,
      [&](const lc0::Convolution& conv) { take_normalised(conv, network.tensors); },
      [&](const lc0::Values& values) { network.tensors.push_back(lc0::unpack(values)); });
  if (architecture.value() == lc0::ScalarValue)
    widen_scalar_value(network.tensor("value.out.weight"), network.tensor("value.out.bias"));
  if (architecture.moves_left() != 1) invent_moves_left_head(network);
  check_tensors(network.shape, network.tensors);
  lc0::scale_from_plies(network);
  return network;
}

}  // namespace shahmat
