#pragma once

#include "nn/families/pieces/kernels/embedding.h"
#include "nn/families/pieces/kernels/heads.h"
#include "nn/families/pieces/kernels/layers.h"
#include "nn/families/pieces/kernels/sparse_base.h"

namespace shahmat::pieces::kernels {

template <uint32_t Width>
SHAHMAT_DEVICE void run_thread(const WholeNetwork<Width>& kernel) {
  constexpr uint32_t kStrips = Width / kStrip;
  const uint32_t position = warp::block() * Evaluation::kMostWarps + warp::warp_in_block();
  if (position >= kernel.size) return;
  const uint32_t first_move = warp::fetch(kernel.move_starts + position);
  const OwnPosition own{kernel, kernel.positions[position], kernel.moves + first_move,
                        warp::fetch(kernel.move_starts + position + 1) - first_move,
                        warp::warp_in_block() * at_byte::kEnd};
  if (own.move_count == 0) return;  // a batch's padding

  const HeadOutputs base = evaluate_base(own);
  // Out of the way of the layers, which need every register.
  if (warp::lane() == 0) warp::store(own.shared + at_byte::kBaseOutputs, base);
  const HeadOutputs chances = base.with_chances();
  Tiles weights(kernel.weights);
  TokenStrip x[kStrips];
  embed(x, own, chances.at[0] - chances.at[2], weights);
  run_layers(x, own, weights);

  normalise(x, 16 * kernel.heads);
  NormedTokens<kStrips> normed;
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 4 * kStrips; ++i)
    normed.tiles[i / 2][i % 2] = x[i / 4].tiles[i % 2][i / 2 % 2].as_left();
  HeadOutputs outputs = run_heads(normed, own, weights);

  const Softmax softmax = own.softmax();
  for (uint32_t move = warp::lane(); move < own.move_count; move += warp::kLanes) {
    warp::put(kernel.priors + first_move + move,
              expf(own.number(at_byte::kLogits, move) - softmax.log_sum));
  }
  if (warp::lane() > 0) return;
  SHAHMAT_UNROLL
  for (uint32_t i = 0; i < 4; ++i) outputs.at[i] += own.number(at_byte::kBaseOutputs, i);
  outputs.add_advantage(softmax.mean_worth);
  outputs = outputs.with_chances();
  outputs.at[3] = warp::relu(outputs.at[3]) * kernel.plies_per_unit;
  outputs.at[0] += 0 * (softmax.log_sum + outputs.at[3]);  // not finite, if either is not
  warp::put(reinterpret_cast<HeadOutputs*>(kernel.values) + position, outputs);
}

}  // namespace shahmat::pieces::kernels
