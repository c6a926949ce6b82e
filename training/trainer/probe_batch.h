#pragma once

#include "training/trainer/trainer.h"

namespace shahmat {

// Probe positions, with targets that no network expects, so that every gradient is large.
TrainingBatch probe_batch(const Encoder& encoder, size_t positions, uint64_t seed = 1);

// In fp16 the first steps may overflow, until the loss's scale has come down. False if all do.
bool take_finite_step(Trainer& trainer, const TrainingBatch& batch, double learning_rate);

}  // namespace shahmat
