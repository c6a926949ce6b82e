#pragma once

#include "nn/kernels/fragments.h"

// Products of 16x16 tiles: sums += left * right.mT(). Sums become the next product's operand
// without leaving the registers.
namespace shahmat::pieces::kernels {

using warp::Eight;
using warp::Floats;
using warp::Tiles;
using warp::Words;

struct Sums {
  Floats columns[2];  // eight each

  // `lower` is 1 for the row that is eight further down.
  SHAHMAT_DEVICE float& at(uint32_t lower, uint32_t i) {
    return columns[i / 2].at[2 * lower + i % 2];
  }

  SHAHMAT_DEVICE void add_product(const Words& left, const Words& right) {
    warp::multiply(columns[0], left, right.at[0], right.at[1]);
    warp::multiply(columns[1], left, right.at[2], right.at[3]);
  }

  SHAHMAT_DEVICE Words as_left() const {
    return {{warp::to_halves(columns[0].at[0], columns[0].at[1]),
             warp::to_halves(columns[0].at[2], columns[0].at[3]),
             warp::to_halves(columns[1].at[0], columns[1].at[1]),
             warp::to_halves(columns[1].at[2], columns[1].at[3])}};
  }
};

SHAHMAT_DEVICE Words as_right(const Words& left) {
  return {{left.at[0], left.at[2], left.at[1], left.at[3]}};
}

// One of the two tiles of a strip, from the two rows of it that a lane has.
SHAHMAT_DEVICE Words left_of_rows(const Words& upper, const Words& lower, uint32_t tile) {
  return {{upper.at[2 * tile], lower.at[2 * tile], upper.at[2 * tile + 1], lower.at[2 * tile + 1]}};
}

// A strip of all the tokens. A lane has four of them, eight apart.
struct TokenStrip {
  static constexpr uint32_t kOwnRows = 4;

  Sums tiles[2][2];  // [tokens][columns]

  SHAHMAT_DEVICE static uint32_t token_of(uint32_t row) { return warp::quad() + 8 * row; }
  SHAHMAT_DEVICE float& at(uint32_t row, uint32_t i) {
    return tiles[row / 2][i / 4].at(row % 2, i % 4);
  }
  SHAHMAT_DEVICE Eight get(uint32_t row) {
    Eight values;
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8; ++i) values.at[i] = at(row, i);
    return values;
  }
  SHAHMAT_DEVICE void set(uint32_t row, const Eight& values) {
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8; ++i) at(row, i) = values.at[i];
  }
  SHAHMAT_DEVICE void fill(const Eight& values) {
    SHAHMAT_UNROLL
    for (uint32_t row = 0; row < kOwnRows; ++row) set(row, values);
  }

  // For one tile of inputs. It takes two tiles of weights.
  SHAHMAT_DEVICE void add_product(const Words& first, const Words& second, Tiles& weights) {
    SHAHMAT_UNROLL
    for (uint32_t column = 0; column < 2; ++column) {
      const Words right = weights.take();
      tiles[0][column].add_product(first, right);
      tiles[1][column].add_product(second, right);
    }
  }
};

}  // namespace shahmat::pieces::kernels
