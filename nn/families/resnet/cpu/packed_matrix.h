#pragma once

#include <cstdint>
#include <span>

#include "base/aligned.h"
#include "nn/families/resnet/folded_resnet.h"

namespace shahmat {

// Outputs are computed in panels of this many.
constexpr size_t kPanel = kChannelMultiple;

// In integers, every row of weights and of activations is scaled to this Euclidean length. No
// entry can then overflow 16 bits, nor any product of two rows 32.
constexpr float kIntegerLength = 32700;

// A matrix in the order in which the kernels read it: in floats or in integers, not both.
struct PackedMatrix {
  // `rows` is [outputs][inputs].
  PackedMatrix(std::span<const float> rows, size_t output_count, bool in_integers);

  size_t outputs, inputs;
  AlignedVector<float> floats;      // [panel][input][kPanel]
  AlignedVector<int16_t> integers;  // [panel][input / 2][kPanel][2]
  AlignedVector<float> scales;      // for each output, from its integers back to floats
};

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
