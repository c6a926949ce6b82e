#include "nn/families/resnet/cpu/packed_layer.h"

#include <array>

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
