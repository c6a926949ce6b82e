#pragma once

#include "nn/families/pieces/kernels/own_position.h"

// From a position's facts and moves to its tokens.
namespace shahmat::pieces::kernels {

// One strip of each token's sum. The row that stands for none is all zeros, and serves the padding
// too.
SHAHMAT_DEVICE TokenStrip facts_of(const OwnPosition& own, uint32_t strip, uint32_t strips,
                                   Eight context) {
  const auto fact = [&](uint32_t row) {
    return warp::fetch(own.kernel.facts + 4 * (row * strips + strip) + warp::member());
  };
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < kContextFacts; ++i)
    context.add(fact(warp::fetch(own.inputs.context + i)));
  TokenStrip x;
  x.fill(context);
  const uint32_t tokens = warp::fetch(&own.inputs.tokens);
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t i = 0; i < kFactsOfAToken; ++i) {
    SHAHMAT_UNROLL
    for (uint32_t row = 0; row < TokenStrip::kOwnRows; ++row) {
      const uint32_t token = TokenStrip::token_of(row);
      Eight sums = x.get(row);
      sums.add(fact(token < tokens ? warp::fetch(&own.inputs.facts[token][i]) : 0));
      x.set(row, sums);
    }
  }
  return x;
}

// A left tile with 1 where a row is the one that is named for the column. The names are of the four
// columns that this lane has.
SHAHMAT_DEVICE Words selection(const uint32_t (&rows)[4], uint32_t first_row) {
  Words tile;
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 4; ++i) {
    const uint32_t row = first_row + warp::quad() + i % 2 * 8;
    tile.at[i] =
        warp::to_halves(rows[i / 2 * 2] == row ? 1 : 0, rows[i / 2 * 2 + 1] == row ? 1 : 0);
  }
  return tile;
}

// Each token's sum of its moves' units, as products: one transposes 16 moves, the next adds them.
SHAHMAT_DEVICE TokenStrip units_by_token(const OwnPosition& own, uint32_t strip,
                                         const Words& prior_row) {
  const uint32_t first_column = 2 * warp::member();
  const uint32_t columns[4]{first_column, first_column + 1, first_column + 8, first_column + 9};
  const Words identity = selection(columns, 0);
  TokenStrip sums{};
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t start = 0; start < own.move_count; start += 16) {
    Words rows[2];
    SHAHMAT_UNROLL
    for (uint32_t lower = 0; lower < 2; ++lower) {
      Eight units = own.units_of(own.clamped(start + warp::quad() + 8 * lower), strip, prior_row);
      units.rectify();
      rows[lower] = units.rounded();
    }
    uint32_t movers[4];
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 4; ++i) {
      const uint32_t move = start + columns[i];
      movers[i] = move < own.move_count ? warp::fetch(own.moves[move].links) / kLinkRoles : kTokens;
    }
    SHAHMAT_UNROLL
    for (uint32_t tile = 0; tile < 2; ++tile) {
      Sums transposed{};
      transposed.add_product(identity, as_right(left_of_rows(rows[0], rows[1], tile)));
      sums.tiles[0][tile].add_product(selection(movers, 0), as_right(transposed.as_left()));
      sums.tiles[1][tile].add_product(selection(movers, 16), as_right(transposed.as_left()));
    }
  }
  return sums;
}

template <uint32_t Strips>
SHAHMAT_DEVICE void embed(TokenStrip (&x)[Strips], const OwnPosition& own, float value_hint,
                          Tiles& weights) {
  SHAHMAT_UNROLL
  for (uint32_t strip = 0; strip < Strips; ++strip) {
    Eight context{};
    context.add(weights.take(), value_hint);
    x[strip] = facts_of(own, strip, Strips, context);
  }
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t units = 0; units < own.kernel.unit_strips; ++units) {
    const TokenStrip sums = units_by_token(own, units, weights.take());
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 2 * Strips; ++i) {
      const uint32_t tile = i / Strips;
      x[i % Strips].add_product(sums.tiles[0][tile].as_left(), sums.tiles[1][tile].as_left(),
                                weights);
    }
  }
}

}  // namespace shahmat::pieces::kernels
