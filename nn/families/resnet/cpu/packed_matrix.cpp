#include "nn/families/resnet/cpu/packed_matrix.h"

#include <array>
#include <cmath>
#include <numeric>

namespace shahmat {
namespace {

constexpr std::array<double, 3> filter_row(double point, double other) {
  const double norm = 2 * point * point * (point * point - other * other);
  return {1 / norm, point / norm, point * point / norm};
}

// Winograd's G.
constexpr std::array<std::array<double, 3>, 6> kFilterTransform{{
    {1, 0, 0},
    filter_row(kInnerPoint, kOuterPoint),
    filter_row(-kInnerPoint, kOuterPoint),
    filter_row(kOuterPoint, kInnerPoint),
    filter_row(-kOuterPoint, kInnerPoint),
    {0, 0, 1},
}};

std::vector<float> weights_at_point(const FoldedLayer& layer, size_t point) {
  std::vector<float> rows(layer.outputs * layer.inputs);
  for (size_t out = 0; out < layer.outputs; ++out) {
    for (size_t tap = 0; tap < 9; ++tap) {
      const auto factor = static_cast<float>(kFilterTransform[point / 6][tap / 3] *
                                             kFilterTransform[point % 6][tap % 3]);
      const float* weights = &layer.weights[(out * 9 + tap) * layer.inputs];
      for (size_t in = 0; in < layer.inputs; ++in)
        rows[out * layer.inputs + in] += factor * weights[in];
    }
  }
  return rows;
}

}  // namespace

PackedMatrix::PackedMatrix(std::span<const float> rows, size_t output_count, bool in_integers)
    : outputs(output_count),
      inputs(rows.size() / output_count),
      floats(in_integers ? 0 : rows.size()),
      integers(in_integers ? rows.size() : 0) {
  for (size_t out = 0; out < outputs; ++out) {
    const std::span<const float> row = rows.subspan(out * inputs, inputs);
    const size_t panel = out / kPanel * kPanel * inputs;
    if (!in_integers) {
      for (size_t in = 0; in < inputs; ++in) floats[panel + in * kPanel + out % kPanel] = row[in];
      continue;
    }
    const double length = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 1e-30));
    const auto scale = static_cast<float>(length / kIntegerLength);
    scales.push_back(scale);
    if (!std::isfinite(scale)) continue;  // the scale itself then spoils the output
    for (size_t in = 0; in < inputs; ++in) {
      integers[panel + (in / 2 * kPanel + out % kPanel) * 2 + in % 2] =
          static_cast<int16_t>(std::rint(row[in] / scale));
    }
  }
}

PackedLayer::PackedLayer(const FoldedLayer& layer, bool in_integers)
    : outputs(layer.outputs), biases(layer.biases) {
  if (layer.side == 3) {
    for (size_t point = 0; point < kTilePoints; ++point)
      matrices.emplace_back(weights_at_point(layer, point), outputs, in_integers);
  } else if (outputs > 0) {
    matrices.emplace_back(layer.weights, outputs, in_integers);
  }
}

}  // namespace shahmat
