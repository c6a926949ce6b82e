#pragma once

#include "nn/input_batch.h"

namespace shahmat {

// A batch with its targets, for a family that finds the gradient of the losses by itself. The
// targets and losses are those that docs/training.md gives.
struct Lesson {
  // Of one position's losses.
  struct Weights {
    float policy, value, moves_left;
  };

  const InputBatch& inputs;
  const float* policy;      // for each move
  const float* wdl;         // three for each position
  const float* moves_left;  // in plies; negative if unknown
  Weights weights;
};

// Over the positions, and not weighted.
struct LossSums {
  double policy = 0, value = 0, moves_left = 0;
  double values = 0, squared_values = 0;  // of the network's win minus loss

  LossSums& operator+=(const LossSums& other) {
    policy += other.policy;
    value += other.value;
    moves_left += other.moves_left;
    values += other.values;
    squared_values += other.squared_values;
    return *this;
  }
};

}  // namespace shahmat
