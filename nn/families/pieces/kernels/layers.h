#pragma once

#include "nn/families/pieces/kernels/own_position.h"
#include "nn/families/pieces/kernels/shares.h"

// The main loop. The tokens stay in the registers, in fp32. Their normed copy and their relations
// are in shared memory, where each lane reads only what it wrote.
namespace shahmat::pieces::kernels {

SHAHMAT_DEVICE uint32_t own_words(const OwnPosition& own, uint32_t array, uint32_t tile) {
  return own.shared + array + 16 * (tile * warp::kLanes + warp::lane());
}

SHAHMAT_DEVICE void store_relations(const OwnPosition& own) {
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t row = 0; row < TokenStrip::kOwnRows; ++row)
    warp::store(own_words(own, at_byte::kRelations, row), relations_in_row(own.inputs, row));
}

// Layer norm, in place. What is past the network's width is 0 before, and has no weights after.
template <uint32_t Strips>
SHAHMAT_DEVICE void normalise(TokenStrip (&x)[Strips], uint32_t width) {
  const float share = warp::fast_divide(1, static_cast<float>(width));
  SHAHMAT_UNROLL
  for (uint32_t row = 0; row < TokenStrip::kOwnRows; ++row) {
    float total = 0, squares = 0;
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8 * Strips; ++i) {
      const float value = x[i / 8].at(row, i % 8);
      total += value;
      squares = fmaf(value, value, squares);
    }
    const float mean = warp::sum_in_quad(total) * share;
    const float variance = warp::relu(warp::sum_in_quad(squares) * share - mean * mean);
    const float scale = warp::fast_inverse_root(variance + kEpsilon);
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8 * Strips; ++i)
      x[i / 8].at(row, i % 8) = fmaf(x[i / 8].at(row, i % 8), scale, -mean * scale);
  }
}

template <uint32_t Strips>
SHAHMAT_DEVICE void store_normed(const TokenStrip (&x)[Strips], const OwnPosition& own) {
  TokenStrip normed[Strips];
  SHAHMAT_UNROLL
  for (uint32_t strip = 0; strip < Strips; ++strip) normed[strip] = x[strip];
  normalise(normed, 16 * own.kernel.heads);
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 4 * Strips; ++i)
    warp::store(own_words(own, at_byte::kNormed, i),
                normed[i / 4].tiles[i % 2][i / 2 % 2].as_left());
}

// Of the first 16 tokens, or of the others.
SHAHMAT_DEVICE Words normed_tile(const OwnPosition& own, uint32_t tile, uint32_t half) {
  return warp::load<Words>(own_words(own, at_byte::kNormed, 2 * tile + half));
}

// What 16 tokens get from one head. The values are transposed.
SHAHMAT_DEVICE Words attended(const OwnPosition& own, uint32_t half, const Words& queries,
                              const Words (&keys)[2], const Words (&values)[2],
                              const uint16_t* biases) {
  Pairs scores;
  SHAHMAT_UNROLL
  for (uint32_t lower = 0; lower < 2; ++lower) {
    const auto relations = warp::load<Words>(own_words(own, at_byte::kRelations, 2 * half + lower));
    scores.set_biases(lower, relations, biases);
  }
  scores.add_products(queries, keys);
  scores.take_softmax();
  return scores.mix(values).as_left();
}

template <uint32_t Strips>
SHAHMAT_DEVICE void add_head(TokenStrip (&x)[Strips], const OwnPosition& own,
                             const uint16_t* biases, Tiles& weights) {
  TokenStrip queries_and_keys{};
  Sums values[2]{};
  SHAHMAT_UNROLL_BY(4)
  for (uint32_t tile = 0; tile < 2 * Strips; ++tile) {
    const Words first = normed_tile(own, tile, 0), second = normed_tile(own, tile, 1);
    queries_and_keys.add_product(first, second, weights);
    const Words left = weights.take();
    values[0].add_product(left, as_right(first));
    values[1].add_product(left, as_right(second));
  }
  const auto& tiles = queries_and_keys.tiles;
  const Words keys[2]{as_right(tiles[0][1].as_left()), as_right(tiles[1][1].as_left())};
  const Words rounded[2]{as_right(values[0].as_left()), as_right(values[1].as_left())};
  const Words first = attended(own, 0, tiles[0][0].as_left(), keys, rounded, biases);
  const Words second = attended(own, 1, tiles[1][0].as_left(), keys, rounded, biases);
  SHAHMAT_UNROLL
  for (uint32_t strip = 0; strip < Strips; ++strip) x[strip].add_product(first, second, weights);
}

// One strip of the feed-forward layer's hidden units.
template <uint32_t Strips>
SHAHMAT_DEVICE void add_hidden_strip(TokenStrip (&x)[Strips], const OwnPosition& own,
                                     Tiles& weights) {
  TokenStrip hidden;
  hidden.fill(warp::widened(weights.take()));
  SHAHMAT_UNROLL_BY(4)
  for (uint32_t tile = 0; tile < 2 * Strips; ++tile)
    hidden.add_product(normed_tile(own, tile, 0), normed_tile(own, tile, 1), weights);
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 32; ++i) hidden.at(i / 8, i % 8) = warp::relu(hidden.at(i / 8, i % 8));
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 2 * Strips; ++i) {
    const uint32_t tile = i / Strips;
    x[i % Strips].add_product(hidden.tiles[0][tile].as_left(), hidden.tiles[1][tile].as_left(),
                              weights);
  }
}

template <uint32_t Strips>
SHAHMAT_DEVICE void run_layers(TokenStrip (&x)[Strips], const OwnPosition& own, Tiles& weights) {
  store_relations(own);
  const uint16_t* biases = own.kernel.relations;
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t layer = 0; layer < own.kernel.layers; ++layer) {
    store_normed(x, own);
    SHAHMAT_DO_NOT_UNROLL
    for (uint32_t head = 0; head < own.kernel.heads; ++head, biases += kRelationToPadding + 1)
      add_head(x, own, biases, weights);
    store_normed(x, own);
    // Twice the width makes as many strips as there are heads.
    SHAHMAT_DO_NOT_UNROLL
    for (uint32_t strip = 0; strip < own.kernel.heads; ++strip) add_hidden_strip(x, own, weights);
  }
}

}  // namespace shahmat::pieces::kernels
