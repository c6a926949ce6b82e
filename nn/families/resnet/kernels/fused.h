#pragma once

#include "nn/kernels/launch.h"
#include "nn/kernels/warp.h"

// The arguments of the resnet's fused kernels. In both, a warp has 64 channels of one board: a
// *part*. Activations are [position][square][channel] in fp16, and sizes are in packs of eight
// channels. tower_weights.cpp gives the order of the weights.
namespace shahmat::kernels {

constexpr uint32_t kPartWidth = 64;
constexpr uint32_t kWidestTower = 128;
// A convolution asks for its weights this early, and so reads past their end.
constexpr uint32_t kTilesAhead = 6;

struct Activations {
  warp::Words* first;
  uint32_t packs;  // of a square
};

// From bitboards to the end of every convolution, without leaving shared memory. Narrower networks
// are padded to `Width`.
template <uint32_t Width>
struct Tower {
  static constexpr uint32_t kMostWarps = 4;
  static constexpr uint32_t kParts = Width / kPartWidth;
  static constexpr uint32_t kBoards = kMostWarps / kParts;
  // A cell has a block's input, then its hidden layer. The rest spreads the cells over the banks.
  static constexpr uint32_t kCellBytes = 4 * Width + 16;
  // A cell of zeros lies before and after each rank.
  static constexpr uint32_t kCells = 8 * 9 + 1;
  static constexpr uint32_t kBoardBytes = kCells * kCellBytes + 2 * Width;  // then the means
  static_assert(kBoards * kBoardBytes <= warp::kMostSharedBytes);

  const uint64_t* bitboards;
  const uint32_t* move_starts;
  const warp::Words* weights;
  uint32_t words_of_a_part;
  uint32_t positions, blocks;
  uint32_t input_tiles, se_tiles;  // of 16 channels
  bool mish;
  // With the convolutional policy, its sums. With any other, the last block's output.
  bool convolves_policy;
  Activations policy, value, moves_left;

  warp::Grid grid() const {
    return {(positions + kBoards - 1) / kBoards, kMostWarps, kBoards * kBoardBytes};
  }
};

// For a wider tower, in place: sums = activation(gate * (sums + biases) + shift + skip), with the
// gates and shifts of the board's means.
struct FinishBlock {
  static constexpr uint32_t kMostWarps = 8;
  static constexpr uint32_t kSkipBytes = 64 * 2 * kPartWidth;
  static constexpr uint32_t kPartBytes = kSkipBytes + 2 * kPartWidth;  // with its means
  static_assert(kMostWarps * kPartBytes <= warp::kMostSharedBytes);

  Activations sums;
  const warp::Words* skip;
  const warp::Words* weights;
  uint32_t words_of_a_part;
  uint32_t positions, parts, se_tiles;
  bool mish;

  warp::Grid grid() const { return {positions, parts, parts * kPartBytes}; }
};

}  // namespace shahmat::kernels
