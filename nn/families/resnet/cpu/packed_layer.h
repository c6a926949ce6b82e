#pragma once

#include "nn/cpu/packed_matrix.h"
#include "nn/families/resnet/folded_resnet.h"

namespace shahmat {

static_assert(kChannelMultiple == kPanel);

// Winograd's F(4x4, 3x3) covers the board with four tiles, and takes a quarter of the products of
// a plain convolution. Its points are 0, infinity, and these with either sign; they round far
// better than the usual 1 and 2.
constexpr float kInnerPoint = 0.70710678118654752F;
constexpr float kOuterPoint = 2 * kInnerPoint;
constexpr size_t kTiles = 4;
constexpr size_t kTilePoints = 36;

// One matrix, or for a 3x3 convolution one for each point of a tile.
struct PackedLayer {
  PackedLayer(const FoldedLayer& layer, bool in_integers);

  size_t outputs;
  std::vector<PackedMatrix> matrices;
  std::vector<float> biases;
};

}  // namespace shahmat
