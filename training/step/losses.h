#pragma once

#include "nn/torch/family_model.h"
#include "training/step/device_batch.h"
#include "training/trainer_options.h"

namespace shahmat {

// Both stay on the device.
struct BatchLoss {
  at::Tensor total;    // to differentiate
  at::Tensor figures;  // policy, value, moves left and the value's spread, as in Losses
};

BatchLoss compute_loss(const Heads& heads, const DeviceBatch& batch, const TrainerOptions& options);

// The same losses for a DirectGradient: a batch that is a part of so many positions, and the
// figures of a part.
Lesson lesson_of(const TrainingBatch& batch, const TrainerOptions& options, int64_t positions);
at::Tensor figures_of(const LossSums& sums, int64_t positions);

// The share of the positions in which no move has a higher target than the network's first choice.
double move_accuracy(const Heads& heads, const TrainingBatch& batch);

}  // namespace shahmat
