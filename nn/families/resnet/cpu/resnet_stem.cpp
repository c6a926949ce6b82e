#include "nn/families/resnet/cpu/resnet_stem.h"

#include <algorithm>

namespace shahmat {
namespace {

// 0, 1 or 2: the first line, one in the middle, or the last.
constexpr size_t zone_of(int line) { return (line + 5) / 6; }
// Whether a tap, from 0 to 2, falls on the board for a cell in that zone.
constexpr bool is_on_board(size_t zone, size_t tap) { return zone == 1 || zone != tap; }

}  // namespace

ResnetStem::ResnetStem(const FoldedLayer& layer)
    : channels_(layer.outputs),
      around_bit_(layer.weights.size()),
      of_full_plane_(layer.weights.size()),
      biases_(layer.biases) {
  for (size_t i = 0; i < layer.weights.size(); ++i) {
    const size_t tap = i / kInputPlanes % 9;
    const size_t start = i % kInputPlanes * 9 * channels_ + i / layer.row_length();
    around_bit_[start + (8 - tap) * channels_] = layer.weights[i];
    for (size_t zone = 0; zone < 9; ++zone) {
      if (is_on_board(zone / 3, tap / 3) && is_on_board(zone % 3, tap % 3))
        of_full_plane_[start + zone * channels_] += layer.weights[i];
    }
  }
}

void ResnetStem::apply(const ResnetKernels& kernels, const PackedPlanes& input,
                       float* board) const {
  constexpr Bitboard kFull = ~Bitboard{0};
  const size_t window = 9 * channels_;
  const size_t rank_step = kBoardSide * channels_;

  // The first rank of the border has room for the nine zones' sums.
  std::fill_n(board, kBoardCells * channels_, 0.0F);
  for (int plane = 0; plane < kInputPlanes; ++plane) {
    if (input.planes[plane] != kFull) continue;
    const float value =
        plane == kClockPlane ? static_cast<float>(input.halfmove_clock) / kClockScale : 1;
    for (size_t i = 0; i < window; ++i) board[i] += value * of_full_plane_[plane * window + i];
  }
  for (Square square = 0; square < 64; ++square) {
    const size_t zone = 3 * zone_of(rank_of(square)) + zone_of(file_of(square));
    std::copy_n(board + zone * channels_, channels_,
                board + (rank_of(square) + 1) * rank_step + (file_of(square) + 1) * channels_);
  }

  for (int plane = 0; plane < kHistoryPlanes; ++plane) {
    if (input.planes[plane] == kFull) continue;
    for (const Square square : Squares{input.planes[plane]}) {
      kernels.add_window(&around_bit_[plane * window], 3 * channels_,
                         board + rank_of(square) * rank_step + file_of(square) * channels_,
                         rank_step);
    }
  }
}

}  // namespace shahmat
