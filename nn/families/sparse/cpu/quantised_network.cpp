#include "nn/families/sparse/cpu/quantised_network.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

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

// The most that a unit of the move layer can reach on the side of that sign: its context with the
// worst activations, and the worst class in each slot.
float reach_of_unit(const Network& network, size_t unit, float sign) {
  const size_t width = network.shape["width"];
  float reach = 0;
  for (size_t i = 0; i < width; ++i)
    reach += std::max(
        0.0F, sign * network.tensors[OutputRows][(sparse::kContextRows + unit) * width + i]);
  std::array<float, sparse::kClassTables.slots()> worst{};
  for (const sparse::PlacedTable& table : sparse::kClassTables.tables()) {
    for (size_t row = table.first; std::cmp_less(row, table.first + table.rows()); ++row) {
      const float weight = network.tensors[MoveRows][row * sparse::kMoveUnits + unit];
      worst[table.slot] = std::max(worst[table.slot], sign * weight);
    }
  }
  return std::accumulate(worst.begin(), worst.end(), reach);
}

// The finest at which no unit overflows. The move layer's rows have no weight decay, and grow for
// as long as a network learns, so no fixed scale would do.
float unit_scale_for(const Network& network) {
  constexpr float kRoomForRounding = sparse::kClassTables.slots() + 1;
  float reach = 1;
  for (size_t unit = 0; unit < sparse::kMoveUnits; ++unit)
    reach = std::max({reach, reach_of_unit(network, unit, 1), reach_of_unit(network, unit, -1)});
  return (kLargest - kRoomForRounding) / reach;
}

}  // namespace

QuantisedNetwork::QuantisedNetwork(const Network& network)
    : width(network.shape["width"]),
      unit_scale(unit_scale_for(network)),
      input_rows(quantise(network.tensors[InputRows], 1 << kInputBits)),
      move_rows(quantise(network.tensors[MoveRows], unit_scale)),
      choice_weight(network.tensors[ChoiceWeight][0]),
      input_values(network.tensors[InputValues]),
      head_biases(network.tensors[HeadBiases]),
      move_classes(network.tensors[MoveClasses]) {
  const float scale = output_scale(network.tensors[OutputRows], width, kActivationBits);
  output_rows = quantise(network.tensors[OutputRows], scale);
  dot_scale = 1 / (scale * (1 << kActivationBits));
  const float weight_scale = output_scale(network.tensors[MoveOutputs], sparse::kMoveUnits, 15);
  move_outputs = quantise(network.tensors[MoveOutputs], weight_scale);
  move_scale = 1 / (weight_scale * unit_scale);
}

}  // namespace shahmat
