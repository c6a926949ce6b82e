#pragma once

#include "nn/families/resnet/kernels/board_part.h"

namespace shahmat::kernels {

SHAHMAT_DEVICE void run_thread(const FinishBlock& kernel) {
  const uint32_t part = warp::warp_in_block();
  const uint32_t pack = 8 * part + warp::quad();
  // Past the width, lanes only help with the products.
  const bool is_inside = pack < kernel.sums.packs;
  const auto place_of = [&](uint32_t own) {
    return (size_t{warp::block()} * 64 + square_of(own)) * kernel.sums.packs + pack;
  };
  const uint32_t skips = part * FinishBlock::kSkipBytes + 16 * warp::lane();

  Words sums[kOwnSquares]{};
  if (is_inside) {
    SHAHMAT_UNROLL
    for (uint32_t own = 0; own < kOwnSquares; ++own)
      sums[own] = warp::fetch(kernel.sums.first + place_of(own));
    // These arrive while the gates are worked out.
    SHAHMAT_UNROLL
    for (uint32_t own = 0; own < kOwnSquares; ++own)
      warp::copy_async(skips + 512 * own, kernel.skip + place_of(own));
  }

  Tiles weights(kernel.weights + part * kernel.words_of_a_part);
  const Words biases = weights.take();
  Excitation excitation{{{1, 1, 1, 1, 1, 1, 1, 1}}, {}};
  if (kernel.se_tiles > 0) {
    Eight totals{};
    totals.add(biases, kOwnSquares);
    SHAHMAT_UNROLL
    for (const Words& own : sums) totals.add(own);
    excitation = excitation_of(totals, kernel.parts * FinishBlock::kSkipBytes, part,
                               kernel.sums.packs / 2, kernel.se_tiles, kernel.mish, weights);
  }
  if (!is_inside) return;

  excitation.shifts = excitation.applied_to(warp::widened(biases));
  warp::wait_for_copies();
  SHAHMAT_UNROLL
  for (uint32_t own = 0; own < kOwnSquares; ++own) {
    Eight x = excitation.applied_to(warp::widened(sums[own]));
    x.add(warp::load<Words>(skips + 512 * own));
    warp::put(kernel.sums.first + place_of(own), activated(x, kernel.mish));
  }
}

}  // namespace shahmat::kernels
