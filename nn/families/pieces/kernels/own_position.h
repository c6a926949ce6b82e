#pragma once

#include "nn/families/pieces/kernels/fused.h"
#include "nn/families/pieces/kernels/tiles.h"

namespace shahmat::pieces::kernels {

// Win, draw, loss and moves left.
struct alignas(16) HeadOutputs {
  float at[4];

  SHAHMAT_DEVICE void add_advantage(float advantage) {
    at[0] += advantage;
    at[2] -= advantage;
  }

  SHAHMAT_DEVICE HeadOutputs with_chances() const {
    const float highest = fmaxf(at[0], fmaxf(at[1], at[2]));
    const float powers[3]{expf(at[0] - highest), expf(at[1] - highest), expf(at[2] - highest)};
    const float total = powers[0] + powers[1] + powers[2];
    return {{powers[0] / total, powers[1] / total, powers[2] / total, at[3]}};
  }
};

struct Softmax {
  float log_sum, mean_worth;
};

// What every stage knows of a warp's position.
struct OwnPosition {
  const Evaluation& kernel;
  const PositionInputs& inputs;
  const MoveInputs* moves;
  uint32_t move_count;
  uint32_t shared;  // where the warp's memory begins

  // Quads past the last move repeat it.
  SHAHMAT_DEVICE uint32_t clamped(uint32_t move) const {
    return move < move_count ? move : move_count - 1;
  }
  SHAHMAT_DEVICE float number(uint32_t array, uint32_t index) const {
    return warp::load<float>(shared + array + 4 * index);
  }
  SHAHMAT_DEVICE void set_number(uint32_t array, uint32_t index, float value) const {
    warp::store(shared + array + 4 * index, value);
  }

  SHAHMAT_DEVICE Softmax softmax() const {
    warp::sync_warp();
    float highest = -INFINITY;
    for (uint32_t move = warp::lane(); move < move_count; move += warp::kLanes)
      highest = fmaxf(highest, number(at_byte::kLogits, move));
    highest = warp::highest_of_first<warp::kLanes>(highest);
    float total = 0, worth = 0;
    for (uint32_t move = warp::lane(); move < move_count; move += warp::kLanes) {
      const float power = expf(number(at_byte::kLogits, move) - highest);
      total += power;
      worth += power * number(at_byte::kWorths, move);
    }
    total = warp::sum_in_warp(total);
    return {highest + logf(total), warp::sum_in_warp(worth) / total};
  }

  // A strip of a move's units, before its links and the ReLU.
  SHAHMAT_DEVICE Eight units_of(uint32_t move, uint32_t strip, const Words& prior_row) const {
    Eight units{};
    units.add(prior_row, number(at_byte::kHints, move));
    SHAHMAT_UNROLL_BY(3)  // any more, and the widest kernel spills
    for (uint32_t i = 0; i <= kClassesOfAMove; ++i) {
      const uint32_t row = warp::fetch(&moves[move].rows[i]) * kernel.unit_strips + strip;
      units.add(warp::fetch(kernel.move_rows + 4 * row + warp::member()));
    }
    return units;
  }
};

}  // namespace shahmat::pieces::kernels
