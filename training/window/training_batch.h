#pragma once

#include <vector>

#include "nn/input_batch.h"

namespace shahmat {

struct TrainingBatch {
  explicit TrainingBatch(const Encoder& encoder) : inputs(encoder) {}

  std::span<const float> policy_of(size_t position) const {
    return {policy.data() + inputs.move_starts[position],
            policy.data() + inputs.move_starts[position + 1]};
  }

  InputBatch inputs;
  std::vector<float> policy;      // a probability for each legal move
  std::vector<float> wdl;         // three a position; zeros where there is no target
  std::vector<float> moves_left;  // in plies; negative where the game was not played to its end
};

}  // namespace shahmat
