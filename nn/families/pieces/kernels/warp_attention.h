#pragma once

#include "nn/families/pieces/kernels/shares.h"

// What attention.h does, on the tensor cores. The way back works the shares out again.
namespace shahmat::pieces::kernels {

enum HeadPart : uint8_t { QueryPart, KeyPart, ValuePart, kHeadParts };

// Where one head's 16 channels of a position's tokens are. A lane takes four neighbouring channels
// of a token, which only changes the order of a product's terms.
struct HeadColumns {
  size_t first;
  uint32_t stride;

  SHAHMAT_DEVICE HeadColumns(uint32_t position, uint32_t column, uint32_t columns)
      : first((size_t{position * kTokens + warp::quad()} * columns + column) * 4 + warp::member()),
        stride(8 * 4 * columns) {}

  // Of the first 16 tokens, or of the others.
  SHAHMAT_DEVICE Words read(const uint64_t* from, uint32_t half) const {
    const uint64_t upper = warp::fetch(from + first + 2 * half * stride);
    const uint64_t lower = warp::fetch(from + first + (2 * half + 1) * stride);
    return {{static_cast<uint32_t>(upper), static_cast<uint32_t>(lower),
             static_cast<uint32_t>(upper >> 32), static_cast<uint32_t>(lower >> 32)}};
  }

  SHAHMAT_DEVICE void write(uint64_t* to, uint32_t half, const Words& tile) const {
    SHAHMAT_UNROLL
    for (uint32_t lower = 0; lower < 2; ++lower) {
      warp::put(to + first + (2 * half + lower) * stride,
                tile.at[lower] | uint64_t{tile.at[2 + lower]} << 32);
    }
  }
};

// By a product with the identity, which is exact.
SHAHMAT_DEVICE Words transposed(const Words& tile) {
  const uint32_t diagonal = warp::to_halves(warp::quad() == 2 * warp::member() ? 1 : 0,
                                            warp::quad() == 2 * warp::member() + 1 ? 1 : 0);
  Sums sums{};
  sums.add_product({{diagonal, 0, 0, diagonal}}, as_right(tile));
  return sums.as_left();
}

SHAHMAT_DEVICE Words scaled(const Words& tile) {
  Eight values{};
  values.add(tile, kScaleOfScores);
  return values.rounded();
}

// A warp's position.
struct AttendingPosition {
  const WarpAttention& kernel;
  uint32_t position;
  Words relations[TokenStrip::kOwnRows];

  SHAHMAT_DEVICE AttendingPosition(const WarpAttention& given, uint32_t number)
      : kernel(given), position(number) {
    SHAHMAT_UNROLL
    for (uint32_t row = 0; row < TokenStrip::kOwnRows; ++row)
      relations[row] = relations_in_row(kernel.positions[position], row);
  }

  SHAHMAT_DEVICE HeadColumns input(uint32_t head, HeadPart part) const {
    return {position, part * kernel.heads + head, kHeadParts * kernel.heads};
  }
  SHAHMAT_DEVICE HeadColumns output(uint32_t head) const { return {position, head, kernel.heads}; }
  SHAHMAT_DEVICE Words read(uint32_t head, HeadPart part, uint32_t half) const {
    return input(head, part).read(kernel.inputs, half);
  }

  // The queries are scaled.
  SHAHMAT_DEVICE Pairs shares(uint32_t head, uint32_t half, const Words& queries,
                              const Words (&keys)[2]) const {
    Pairs scores;
    SHAHMAT_UNROLL
    for (uint32_t lower = 0; lower < 2; ++lower) {
      scores.set_biases(lower, relations[2 * half + lower],
                        kernel.biases + head * (kRelationToPadding + 1));
    }
    scores.add_products(queries, {as_right(keys[0]), as_right(keys[1])});
    scores.take_softmax();
    return scores;
  }
};

SHAHMAT_DEVICE void run_thread(const WarpAttention& kernel) {
  const uint32_t position = warp::block() * WarpAttention::kMostWarps + warp::warp_in_block();
  if (position >= kernel.size) return;
  const AttendingPosition own(kernel, position);
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t head = 0; head < kernel.heads; ++head) {
    const Words queries[2]{own.read(head, QueryPart, 0), own.read(head, QueryPart, 1)};
    const Words keys[2]{own.read(head, KeyPart, 0), own.read(head, KeyPart, 1)};
    const Words given[2]{own.read(head, ValuePart, 0), own.read(head, ValuePart, 1)};
    const Words values[2]{as_right(transposed(given[0])), as_right(transposed(given[1]))};
    SHAHMAT_UNROLL
    for (uint32_t half = 0; half < 2; ++half) {
      const Pairs shares = own.shares(head, half, scaled(queries[half]), keys);
      own.output(head).write(kernel.results, half, shares.mix(values).as_left());
    }
  }
}

// Turns the gradient of the shares into that of the scores, and adds it to the biases'.
SHAHMAT_DEVICE void back_through_softmax(Pairs& gradient, Pairs& shares, const Words* relations,
                                         float* d_biases) {
  SHAHMAT_UNROLL
  for (uint32_t lower = 0; lower < 2; ++lower) {
    float mean = 0;
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8; ++i) mean += shares.at(lower, i) * gradient.at(lower, i);
    mean = warp::sum_in_quad(mean);
    SHAHMAT_UNROLL
    for (uint32_t i = 0; i < 8; ++i) {
      float& own = gradient.at(lower, i);
      own = shares.at(lower, i) * (own - mean);
      // It is 0 for every pair with padding.
      if (own != 0) warp::add_to(d_biases + Pairs::relation(relations[lower], i), own);
    }
  }
}

SHAHMAT_DEVICE void run_thread(const BackThroughWarpAttention& kernel) {
  const uint32_t position = warp::block() * WarpAttention::kMostWarps + warp::warp_in_block();
  if (position >= kernel.size) return;
  const AttendingPosition own(kernel, position);
  SHAHMAT_DO_NOT_UNROLL
  for (uint32_t head = 0; head < kernel.heads; ++head) {
    const Words queries[2]{own.read(head, QueryPart, 0), own.read(head, QueryPart, 1)};
    const Words keys[2]{own.read(head, KeyPart, 0), own.read(head, KeyPart, 1)};
    const Words values[2]{as_right(own.read(head, ValuePart, 0)),
                          as_right(own.read(head, ValuePart, 1))};
    const Words d_outputs[2]{own.output(head).read(kernel.d_outputs, 0),
                             own.output(head).read(kernel.d_outputs, 1)};
    const Words turned_keys[2]{as_right(transposed(keys[0])), as_right(transposed(keys[1]))};
    float* d_biases = kernel.d_biases +
                      (position % kernel.copies * kernel.heads + head) * (kRelationToPadding + 1);
    Sums d_keys[2]{}, d_values[2]{};
    SHAHMAT_UNROLL
    for (uint32_t half = 0; half < 2; ++half) {
      const Words scaled_queries = scaled(queries[half]);
      Pairs shares = own.shares(head, half, scaled_queries, keys);
      Pairs d_scores{};
      d_scores.add_products(d_outputs[half], values);
      back_through_softmax(d_scores, shares, own.relations + 2 * half, d_biases);
      own.input(head, QueryPart)
          .write(kernel.results, half, scaled(d_scores.mix(turned_keys).as_left()));

      const Words turned_queries = as_right(transposed(scaled_queries));
      const Words turned_d_outputs = as_right(transposed(d_outputs[half]));
      SHAHMAT_UNROLL
      for (uint32_t other = 0; other < 2; ++other) {
        d_keys[other].add_product(transposed(d_scores.tiles[other].as_left()), turned_queries);
        d_values[other].add_product(transposed(shares.tiles[other].as_left()), turned_d_outputs);
      }
    }
    SHAHMAT_UNROLL
    for (uint32_t half = 0; half < 2; ++half) {
      own.input(head, KeyPart).write(kernel.results, half, d_keys[half].as_left());
      own.input(head, ValuePart).write(kernel.results, half, d_values[half].as_left());
    }
  }
}

}  // namespace shahmat::pieces::kernels
