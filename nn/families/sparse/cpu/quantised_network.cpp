#include "nn/families/sparse/cpu/quantised_network.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "nn/families/sparse/sparse_family.h"

namespace shahmat {
namespace {

constexpr float kLargest = 32767;

AlignedVector<int16_t> quantise(std::span<const float> values, float scale) {
  AlignedVector<int16_t> integers(values.size());
  std::ranges::transform(values, integers.begin(), [&](float value) {
    return static_cast<int16_t>(std::rint(std::clamp(value * scale, -kLargest, kLargest)));
  });
  return integers;
}

// The finest scale at which no weight overflows 16 bits and no row's product overflows 32, with
// units of so many bits.
float output_scale(std::span<const float> rows, size_t width, int unit_bits) {
  // Rounding can add a half to every weight.
  const auto sum_limit = static_cast<float>((size_t{1} << (31 - unit_bits)) - width);
  float scale = 1 << 20;
  for (size_t start = 0; start < rows.size(); start += width) {
    float sum = 1e-6F;
    float largest = 1e-6F;
    for (const float value : rows.subspan(start, width)) {
      sum += std::abs(value);
      largest = std::max(largest, std::abs(value));
    }
    scale = std::min({scale, sum_limit / sum, kLargest / largest});
  }
  return scale;
}

}  // namespace

QuantisedNetwork::QuantisedNetwork(const Network& network)
    : width(network.shape["width"]),
      input_rows(quantise(network.tensors[InputRows], 1 << kInputBits)),
      move_rows(quantise(network.tensors[MoveRows], 1 << kMoveBits)),
      choice_weight(network.tensors[ChoiceWeight][0]),
      input_values(network.tensors[InputValues]),
      head_biases(network.tensors[HeadBiases]),
      move_classes(network.tensors[MoveClasses]) {
  const float scale = output_scale(network.tensors[OutputRows], width, kActivationBits);
  output_rows = quantise(network.tensors[OutputRows], scale);
  dot_scale = 1 / (scale * (1 << kActivationBits));
  const float unit_scale = output_scale(network.tensors[MoveOutputs], sparse::kMoveUnits, 15);
  move_outputs = quantise(network.tensors[MoveOutputs], unit_scale);
  move_scale = 1 / (unit_scale * (1 << kMoveBits));
}

}  // namespace shahmat
