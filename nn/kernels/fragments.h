#pragma once

#include "nn/kernels/warp.h"

// A warp is eight quads of four lanes. Of a tile, a quad holds rows `quad` and `quad + 8`, and each
// of its members columns `2 * member` and the next, and the two that are eight further on.
namespace shahmat::warp {

SHAHMAT_DEVICE uint32_t quad() { return lane() / 4; }
SHAHMAT_DEVICE uint32_t member() { return lane() % 4; }

// Over the lanes whose numbers differ in the bits from `First` up to, and without, `End`.
template <uint32_t First, uint32_t End>
SHAHMAT_DEVICE float sum_over(float own) {
  SHAHMAT_UNROLL
  for (uint32_t bit = First; bit < End; bit *= 2) own += exchange(own, bit);
  return own;
}
template <uint32_t End>
SHAHMAT_DEVICE float highest_of_first(float own) {
  SHAHMAT_UNROLL
  for (uint32_t bit = 1; bit < End; bit *= 2) own = fmaxf(own, exchange(own, bit));
  return own;
}
SHAHMAT_DEVICE float sum_in_quad(float own) { return sum_over<1, 4>(own); }
SHAHMAT_DEVICE float sum_of_quads(float own) { return sum_over<4, kLanes>(own); }
SHAHMAT_DEVICE float sum_in_warp(float own) { return sum_over<1, kLanes>(own); }

// Keeps a NaN, so that an overflow reaches the outputs.
SHAHMAT_DEVICE float relu(float x) { return x < 0 ? 0 : x; }

// Words, in fp32.
struct Eight {
  float at[8];

  SHAHMAT_DEVICE void add(const Words& words, float factor = 1) {
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
      const Pair pair = to_floats(words.at[i]);
      at[2 * i] += factor * pair.low;
      at[2 * i + 1] += factor * pair.high;
    }
  }

  SHAHMAT_DEVICE void rectify() {
    SHAHMAT_UNROLL
    for (float& value : at) value = relu(value);
  }

  SHAHMAT_DEVICE Words rounded() const {
    return {{to_halves(at[0], at[1]), to_halves(at[2], at[3]), to_halves(at[4], at[5]),
             to_halves(at[6], at[7])}};
  }
};

SHAHMAT_DEVICE Eight widened(const Words& words) {
  Eight eight;
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 4; ++i) {
    const Pair pair = to_floats(words.at[i]);
    eight.at[2 * i] = pair.low;
    eight.at[2 * i + 1] = pair.high;
  }
  return eight;
}

// Weights as a TilePacker left them: in the order of their use, with each lane's share in one
// piece. They go straight from the cache to the registers, so warps need not wait for each other.
class Tiles {
 public:
  SHAHMAT_DEVICE explicit Tiles(const Words* first) : next_(first + lane()) {}

  SHAHMAT_DEVICE Words take() {
    next_ += kLanes;
    return fetch(next_ - kLanes);
  }
  SHAHMAT_DEVICE void give_back(uint32_t tiles) { next_ -= tiles * kLanes; }

 private:
  const Words* next_;
};

}  // namespace shahmat::warp
