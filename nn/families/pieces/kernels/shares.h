#pragma once

#include "nn/families/pieces/kernels/fused.h"
#include "nn/families/pieces/kernels/tiles.h"

// How a head shares out each token's attention, on the tensor cores.
namespace shahmat::pieces::kernels {

// As add_relations() does, for one of a lane's rows, in the places where it has the scores.
SHAHMAT_DEVICE Words relations_in_row(const PositionInputs& inputs, uint32_t row) {
  const uint32_t tokens = warp::fetch(&inputs.tokens);
  const uint32_t token = TokenStrip::token_of(row) < tokens ? TokenStrip::token_of(row) : 0;
  const int from = warp::fetch(inputs.places + token);
  const uint32_t attacks = warp::fetch(inputs.attacks + token);
  Words relations{};
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 8; ++i) {
    const uint32_t other = i / 2 * 8 + 2 * warp::member() + i % 2;
    const int to = warp::fetch(inputs.places + other);
    const int ranks = (to / 8 % 8 - from / 8 % 8) * (from >= 64 ? 1 : -1);
    const uint32_t relation =
        (((ranks + 7) * 15 + to % 8 - from % 8 + 7) * 2 + (from ^ to) / 64) * 4 +
        (attacks >> other & 1) + 2 * (warp::fetch(inputs.attacks + other) >> token & 1);
    relations.at[i / 2] |= (other < tokens ? relation : kRelationToPadding) << i % 2 * 16;
  }
  return relations;
}

// A number for each pair of one of 16 tokens and any other. A lane has eight in each of two rows.
struct Pairs {
  Sums tiles[2];

  SHAHMAT_DEVICE float& at(uint32_t lower, uint32_t i) { return tiles[i / 4].at(lower, i % 4); }
  SHAHMAT_DEVICE static uint32_t relation(const Words& row, uint32_t i) {
    return row.at[i / 2] >> i % 2 * 16 & 0xFFFF;
  }

  SHAHMAT_DEVICE void set_biases(uint32_t lower, const Words& relations, const uint16_t* biases) {
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8; ++i)
      at(lower, i) = warp::to_floats(warp::fetch(biases + relation(relations, i))).low;
  }

  SHAHMAT_DEVICE void add_products(const Words& left, const Words (&right)[2]) {
    tiles[0].add_product(left, right[0]);
    tiles[1].add_product(left, right[1]);
  }

  SHAHMAT_DEVICE void take_softmax() {
    SHAHMAT_UNROLL
    for (uint32_t lower = 0; lower < 2; ++lower) {
      float highest = at(lower, 0), total = 0;
      SHAHMAT_UNROLL
      for (uint32_t i = 1; i < 8; ++i) highest = fmaxf(highest, at(lower, i));
      highest = warp::highest_of_first<4>(highest);
      SHAHMAT_UNROLL
      for (uint32_t i = 0; i < 8; ++i)
        total += at(lower, i) = warp::fast_exp(at(lower, i) - highest);
      const float share = warp::fast_divide(1, warp::sum_in_quad(total));
      SHAHMAT_UNROLL
      for (uint32_t i = 0; i < 8; ++i) at(lower, i) *= share;
    }
  }

  // The others' vectors, which are transposed, weighted by these numbers.
  SHAHMAT_DEVICE Sums mix(const Words (&vectors)[2]) const {
    Sums result{};
    result.add_product(tiles[0].as_left(), vectors[0]);
    result.add_product(tiles[1].as_left(), vectors[1]);
    return result;
  }
};

}  // namespace shahmat::pieces::kernels
