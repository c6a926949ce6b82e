#pragma once

#include <vector>

#include "nn/network/input_batch.h"

namespace shahmat {

struct TrainingBatch {
  explicit TrainingBatch(Family family) : inputs(family) {}

  InputBatch inputs;
  Ragged<float> policy;           // a probability for each legal move
  std::vector<float> wdl;         // three a position; zeros where there is no target
  std::vector<float> moves_left;  // in plies; negative where the game was not played to its end
};

}  // namespace shahmat
