#pragma once

#include "nn/families/pieces/kernels/own_position.h"

// From the normed tokens to each move's logit and worth, and the position's outputs.
namespace shahmat::pieces::kernels {

template <uint32_t Strips>
struct NormedTokens {
  Words tiles[2 * Strips][2];

  // A strip of a dense layer's outputs.
  SHAHMAT_DEVICE TokenStrip through(Tiles& weights) const {
    TokenStrip outputs;
    outputs.fill(warp::widened(weights.take()));
    SHAHMAT_UNROLL
    for (uint32_t tile = 0; tile < 2 * Strips; ++tile)
      outputs.add_product(tiles[tile][0], tiles[tile][1], weights);
    return outputs;
  }
};

SHAHMAT_DEVICE uint32_t row_in(const OwnPosition& own, uint32_t array, uint32_t row) {
  return own.shared + array + 2 * kStrip * row + 16 * warp::member();
}

// `count` rows for each token. The first link stands for none.
template <uint32_t Strips>
SHAHMAT_DEVICE void store_rows(const NormedTokens<Strips>& x, const OwnPosition& own,
                               uint32_t array, uint32_t count, Tiles& weights) {
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t kind = 0; kind < count; ++kind) {
    TokenStrip outputs = x.through(weights);
    SHAHMAT_UNROLL
    for (uint32_t row = 0; row < TokenStrip::kOwnRows; ++row) {
      const uint32_t place = TokenStrip::token_of(row) * count + kind;
      const bool is_none = array == at_byte::kLinks && place == 0;
      warp::store(row_in(own, array, place), is_none ? Words{} : outputs.get(row).rounded());
    }
  }
}

SHAHMAT_DEVICE void score_moves(const OwnPosition& own, uint32_t strip, const Words& prior_row) {
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t start = 0; start < own.move_count; start += 8) {
    const uint32_t move = own.clamped(start + warp::quad());
    const uint8_t* links = own.moves[move].links;
    Eight units = own.units_of(move, strip, prior_row);
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < kLinksOfAMove; ++i)
      units.add(warp::load<Words>(row_in(own, at_byte::kLinks, warp::fetch(links + i))));
    units.rectify();
    SHAHMAT_UNROLL
    for (uint32_t kind = 0; kind < 2; ++kind) {
      const Eight query = warp::widened(warp::load<Words>(
          row_in(own, at_byte::kQueries, warp::fetch(links) / kLinkRoles * 2 + kind)));
      float product = 0;
      SHAHMAT_UNROLL
      for (uint32_t i = 0; i < 8; ++i) product = fmaf(query.at[i], units.at[i], product);
      product = warp::sum_in_quad(product);
      const uint32_t array = kind == 0 ? at_byte::kLogits : at_byte::kWorths;
      if (move == start + warp::quad() && warp::member() == 0)
        own.set_number(array, move, own.number(array, move) + product);
    }
  }
}

SHAHMAT_DEVICE void store_pooled(TokenStrip outputs, const OwnPosition& own, uint32_t strip) {
  const uint32_t tokens = warp::fetch(&own.inputs.tokens);
  Eight sums{};
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 8; ++i) {
    SHAHMAT_UNROLL
    for (uint32_t row = 0; row < TokenStrip::kOwnRows; ++row)
      sums.at[i] += TokenStrip::token_of(row) < tokens ? warp::relu(outputs.at(row, i)) : 0;
    sums.at[i] = warp::sum_of_quads(sums.at[i]);
  }
  if (warp::quad() == 0) warp::store(row_in(own, at_byte::kPooled, strip), sums.rounded());
}

// Every row of these products is the same.
SHAHMAT_DEVICE HeadOutputs outputs_of_pooled(const OwnPosition& own, Tiles& weights) {
  const warp::Pair biases = warp::to_floats(weights.take().at[0]);
  Sums outputs{{{{biases.low, biases.high, 0, 0}}, {}}};
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t hidden_strip = 0; hidden_strip < 2 * own.kernel.unit_strips; ++hidden_strip) {
    Eight hidden = warp::widened(weights.take());
    Sums tiles[2]{};
    SHAHMAT_DO_NOT_UNROLL
    for (uint32_t strip = 0; strip < own.kernel.unit_strips; ++strip) {
      const auto pooled = warp::load<Words>(row_in(own, at_byte::kPooled, strip));
      SHAHMAT_UNROLL
      for (uint32_t i = 0; i < 4; ++i)
        tiles[i % 2].add_product(left_of_rows(pooled, pooled, i / 2), weights.take());
    }
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8; ++i) hidden.at[i] += tiles[i / 4].at(0, i % 4);
    hidden.rectify();
    SHAHMAT_UNROLL
    for (uint32_t tile = 0; tile < 2; ++tile)
      outputs.add_product(left_of_rows(hidden.rounded(), hidden.rounded(), tile), weights.take());
  }
  HeadOutputs result;
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 4; ++i) result.at[i] = warp::shuffle(outputs.at(0, i % 2), i / 2);
  return result;
}

template <uint32_t Strips>
SHAHMAT_DEVICE HeadOutputs run_heads(const NormedTokens<Strips>& x, const OwnPosition& own,
                                     Tiles& weights) {
  warp::sync_warp();
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t strip = 0; strip < own.kernel.unit_strips; ++strip) {
    store_rows(x, own, at_byte::kLinks, kLinkRoles, weights);
    store_rows(x, own, at_byte::kQueries, 2, weights);
    store_pooled(x.through(weights), own, strip);
    warp::sync_warp();
    score_moves(own, strip, weights.take());
    warp::sync_warp();
  }
  return outputs_of_pooled(own, weights);
}

}  // namespace shahmat::pieces::kernels
