#pragma once

#include "nn/families/resnet/cpu/packed_layer.h"

namespace shahmat {

// A board is [10][10][channels]: the squares, inside a border of zeros.
constexpr size_t kBoardSide = 10;
constexpr size_t kBoardCells = kBoardSide * kBoardSide;

// The inner loops of a resnet on the CPU. Every width is a multiple of kPanel.
struct ResnetKernels {
  // to = activation(from * gate + shift [+ to]), with a gate (or none) and a shift for each
  // channel.
  struct Finish {
    const float* gates;
    const float* shifts;
    size_t channels;
    bool adds, mish;
  };

  // Between a board and [kTiles][kTilePoints][channels].
  void (*to_tiles)(const float* board, size_t channels, float* tiles);
  void (*from_tiles)(const float* tiles, size_t channels, float* board);
  void (*finish)(const Finish& how, const float* from, size_t cells, float* to);
  // Adds `weights`, which lie end to end, to three rows of `length`.
  void (*add_window)(const float* weights, size_t length, float* first, size_t stride);
};

// For the best instruction set of this CPU.
ResnetKernels simd_resnet_kernels();

}  // namespace shahmat
