#include "nn/network/network.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/error.h"
#include "base/random.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/encoding/lc0_policy.h"
#include "nn/families/sparse/inputs/sparse_features.h"

namespace shahmat {
namespace {

using Layout = std::vector<TensorSpec>;

Layout sparse_layout(int64_t width) {
  return {{"input_rows", {sparse::kInputRows, width}, TensorSpec::Weight, 0, 0.02F},
          {"input_values", {sparse::kInputRows}, TensorSpec::Bias},
          {"output_rows", {sparse::kOutputRows, width}, TensorSpec::Weight, 0, 0.01F},
          {"head_biases", {sparse::kHeadRows}, TensorSpec::Bias},
          {"move_classes", {sparse::kScalarClasses}, TensorSpec::Scalar},
          {"move_rows", {sparse::kMoveClasses, sparse::kMoveUnits}, TensorSpec::Scalar, 0, 0.1F},
          {"move_outputs", {2, sparse::kMoveUnits}, TensorSpec::Bias, 0, 0.15F},
          {"choice_weight", {1}, TensorSpec::Bias, 0.1F}};
}

// A gain of 1 keeps the size of activations through a ReLU; output layers start far below it.
void add_weight(Layout& layout, const std::string& name, std::vector<int64_t> dims, float gain) {
  TensorSpec spec{name + ".weight", std::move(dims),
                  gain == 1 ? TensorSpec::Hidden : TensorSpec::Weight};
  spec.initial_deviation =
      gain * std::sqrt(2 * static_cast<float>(spec.dims[0]) / static_cast<float>(spec.size()));
  layout.push_back(std::move(spec));
}

void add_biased(Layout& layout, const std::string& name, const std::vector<int64_t>& dims,
                float gain = 1) {
  add_weight(layout, name, dims, gain);
  layout.push_back({name + ".bias", {dims[0]}, TensorSpec::Bias});
}

void add_normalised_conv(Layout& layout, const std::string& name, int64_t out, int64_t in,
                         int64_t kernel) {
  add_weight(layout, name, {out, in, kernel, kernel}, 1);
  layout.push_back({name + ".gamma", {out}, TensorSpec::Bias, 1});
  layout.push_back({name + ".beta", {out}, TensorSpec::Bias});
  layout.push_back({name + ".mean", {out}, TensorSpec::Statistic});
  layout.push_back({name + ".variance", {out}, TensorSpec::Statistic, 1});
}

void add_head(Layout& layout, const std::string& name, int64_t width, int64_t channels,
              int64_t hidden, int64_t outputs) {
  add_normalised_conv(layout, name + ".conv", channels, width, 1);
  add_biased(layout, name + ".hidden", {hidden, channels * 64});
  add_biased(layout, name + ".out", {outputs, hidden}, 0.02F);
}

Layout resnet_layout(const NetworkShape& shape) {
  const int64_t width = shape.width;
  const int64_t se_width = shape.se_width;
  Layout layout;
  add_normalised_conv(layout, "stem", width, kInputPlanes, 3);
  for (int block = 0; block < shape.blocks; ++block) {
    const std::string name = concat("block", block);
    add_normalised_conv(layout, name + ".conv1", width, width, 3);
    add_normalised_conv(layout, name + ".conv2", width, width, 3);
    if (se_width == 0) continue;
    add_biased(layout, name + ".se1", {se_width, width});
    add_biased(layout, name + ".se2", {2 * width, se_width}, 0.1F);
  }
  if (const int64_t channels = shape.policy_channels; channels > 0) {
    add_normalised_conv(layout, "policy.conv", channels, width, 1);
    add_biased(layout, "policy.out", {kPolicyIndices, channels * 64}, 0.02F);
  } else {
    add_normalised_conv(layout, "policy.conv", width, width, 3);
    add_biased(layout, "policy.out", {kPolicyPlanes, width, 3, 3}, 0.02F);
  }
  add_head(layout, "value", width, shape.value_channels, shape.head_width, 3);
  add_head(layout, "moves_left", width, shape.moves_left_channels,
           shape.moves_left_width > 0 ? shape.moves_left_width : shape.head_width, 1);
  return layout;
}

size_t index_of(const NetworkShape& shape, const std::string& name) {
  const Layout layout = tensor_layout(shape);
  return std::ranges::find(layout, name, &TensorSpec::name) - layout.begin();
}

float normal(Random& random) {
  const float radius = std::sqrt(-2 * std::log(random.uniform()));
  return radius * std::cos(2 * std::numbers::pi_v<float> * random.uniform());
}

}  // namespace

std::string_view name_of(Family family) { return family == Family::Sparse ? "sparse" : "resnet"; }

void check_shape(const NetworkShape& shape) {
  if (shape.family == Family::Sparse) {
    if (shape.width < 64 || shape.width > sparse::kMaxWidth || shape.width % 64 != 0) {
      throw InputError("a sparse network's width is a multiple of 64 up to ", sparse::kMaxWidth,
                       ", not ", shape.width);
    }
    return;
  }
  const auto check = [](std::string_view what, int size, int least, int most) {
    if (size < least || size > most)
      throw InputError("a resnet has ", least, " to ", most, " ", what, ", not ", size);
  };
  check("blocks", shape.blocks, 1, 60);
  check("channels", shape.width, 1, 512);
  check("SE units", shape.se_width, 0, 512);
  check("value units", shape.head_width, 1, 1024);
  check("moves-left units", shape.moves_left_width, 0, 1024);
  check("value channels", shape.value_channels, 1, 256);
  check("moves-left channels", shape.moves_left_channels, 1, 256);
  check("policy channels", shape.policy_channels, 0, 256);
}

std::string describe(const NetworkShape& shape) {
  if (shape.family == Family::Sparse) return concat("sparse ", shape.width);
  const NetworkShape usual;
  const auto unusual = [&](int NetworkShape::* field, std::string_view name) {
    return shape.*field == usual.*field ? "" : concat(", ", shape.*field, " ", name);
  };
  return concat("resnet ", shape.blocks, "x", shape.width, " (SE ", shape.se_width, ", heads ",
                shape.head_width, unusual(&NetworkShape::value_channels, "value channels"),
                unusual(&NetworkShape::moves_left_channels, "moves-left channels"),
                unusual(&NetworkShape::moves_left_width, "moves-left units"),
                unusual(&NetworkShape::policy_channels, "policy channels"),
                shape.mish ? ", Mish)" : ")");
}

size_t TensorSpec::size() const {
  return std::accumulate(dims.begin(), dims.end(), size_t{1}, std::multiplies());
}

std::vector<TensorSpec> tensor_layout(const NetworkShape& shape) {
  check_shape(shape);
  return shape.family == Family::Sparse ? sparse_layout(shape.width) : resnet_layout(shape);
}

std::vector<float>& Network::tensor(const std::string& name) {
  return tensors.at(index_of(shape, name));
}

const std::vector<float>& Network::tensor(const std::string& name) const {
  return tensors.at(index_of(shape, name));
}

uint64_t Network::id() const {
  uint64_t hash = 0;
  for (const auto& tensor : tensors) {
    for (const float value : tensor)
      hash = (std::rotl(hash, 5) ^ std::bit_cast<uint32_t>(value)) * 0x9E3779B97F4A7C15;
  }
  return scramble(hash);
}

Network random_network(const NetworkShape& shape, uint64_t seed) {
  Network network{shape, {}};
  Random random(seed);
  for (const TensorSpec& spec : tensor_layout(shape)) {
    std::vector<float>& values = network.tensors.emplace_back(spec.size());
    for (float& value : values) value = spec.initial_mean + spec.initial_deviation * normal(random);
  }
  if (shape.family == Family::Sparse) {
    // The bias row starts every unit where its activation has a slope.
    std::fill_n(network.tensors[InputRows].begin(), shape.width, 0.3F);
  } else {
    // Earlier positions start with no weight, or they would drown the present one in noise.
    std::vector<float>& stem = network.tensor("stem.weight");
    for (size_t i = 0; i < stem.size(); ++i) {
      const size_t plane = i / 9 % kInputPlanes;
      if (plane >= kPlanesPerSlot && plane < kHistoryPlanes) stem[i] = 0;
      if (plane < kPlanesPerSlot) stem[i] *= std::sqrt(float{kHistorySlots});
    }
  }
  return network;
}

void check_tensors(const NetworkShape& shape, const TensorValues& tensors) {
  const Layout layout = tensor_layout(shape);
  if (tensors.size() != layout.size())
    throw InputError("it has ", tensors.size(), " tensors, not ", layout.size());
  for (size_t i = 0; i < layout.size(); ++i) {
    if (tensors[i].size() != layout[i].size())
      throw InputError("the tensor ", layout[i].name, " has the wrong size");
    if (!std::ranges::all_of(tensors[i], [](float value) { return std::isfinite(value); })) {
      throw InputError("the tensor ", layout[i].name, " holds NaN or infinity");
    }
  }
}

}  // namespace shahmat
