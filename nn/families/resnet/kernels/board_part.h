#pragma once

#include "nn/families/resnet/kernels/fused.h"
#include "nn/kernels/fragments.h"

// What the fused kernels do to a part. A lane has 16 squares, two of each rank, and its quad has
// one pack of their channels.
namespace shahmat::kernels {

using warp::Eight;
using warp::Floats;
using warp::Tiles;
using warp::Words;

constexpr uint32_t kOwnSquares = 16;
SHAHMAT_DEVICE uint32_t square_of(uint32_t own) {
  return own / 2 * 8 + 2 * warp::member() + own % 2;
}

// From the four tiles of a product's outputs, whose rows the packer has put in this order.
SHAHMAT_DEVICE Eight pack_in(const Floats (&tiles)[4], uint32_t column) {
  Eight pack;
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 8; ++i) pack.at[i] = tiles[i / 2].at[i % 2 * 2 + column];
  return pack;
}

SHAHMAT_DEVICE void fill_with_biases(Floats (&tiles)[4], const Eight& biases) {
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 16; ++i) tiles[i / 4].at[i % 4] = biases.at[i / 2];
}

SHAHMAT_DEVICE Words activated(Eight pack, bool mish) {
  if (mish) {
    SHAHMAT_UNROLL
    for (float& x : pack.at) {
      const float power = warp::fast_exp(x);
      x *= 1 - warp::fast_divide(2, fmaf(power, power + 2, 2));
    }
  } else {
    pack.rectify();
  }
  return pack.rounded();
}

struct Excitation {
  Eight gates, shifts;

  SHAHMAT_DEVICE Eight applied_to(Eight pack) const {
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8; ++i) pack.at[i] = fmaf(gates.at[i], pack.at[i], shifts.at[i]);
    return pack;
  }
};

// From the totals of each lane's squares. The whole block must call it, and `means` is where its
// board's go. Every column of the products is the same, so that each lane gets what it needs.
SHAHMAT_DEVICE Excitation excitation_of(Eight totals, uint32_t means, uint32_t part,
                                        uint32_t input_tiles, uint32_t se_tiles, bool mish,
                                        Tiles& weights) {
  SHAHMAT_UNROLL
  for (float& total : totals.at) total = warp::sum_in_quad(total) / 64;
  if (warp::member() == 0)
    warp::store(means + 2 * kPartWidth * part + 16 * warp::quad(), totals.rounded());
  Floats gates[4], shifts[4];
  fill_with_biases(gates, warp::widened(weights.take()));
  fill_with_biases(shifts, warp::widened(weights.take()));
  warp::sync_block();

  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t tile = 0; tile < se_tiles; ++tile) {
    const warp::Pair biases = warp::to_floats(weights.take().at[0]);
    Floats hidden{{biases.low, 0, biases.high, 0}};
    SHAHMAT_UNROLL_BY(4)
    for (uint32_t input = 0; input < input_tiles; ++input) {
      const uint32_t own = means + 32 * input + 4 * warp::member();
      warp::multiply(hidden, weights.take(), warp::load<uint32_t>(own),
                     warp::load<uint32_t>(own + 16));
    }
    const uint32_t units = activated({{hidden.at[0], hidden.at[2]}}, mish).at[0];
    const uint32_t first = warp::shuffle(units, 4 * warp::member());
    const uint32_t second = warp::shuffle(units, 4 * warp::member() + 16);
    SHAHMAT_UNROLL
    for (Floats& sums : gates) warp::multiply(sums, weights.take(), first, second);
    SHAHMAT_UNROLL
    for (Floats& sums : shifts) warp::multiply(sums, weights.take(), first, second);
  }

  Excitation excitation{pack_in(gates, 0), pack_in(shifts, 0)};
  SHAHMAT_UNROLL
  for (float& gate : excitation.gates.at) gate = warp::fast_divide(1, 1 + warp::fast_exp(-gate));
  return excitation;
}

}  // namespace shahmat::kernels
