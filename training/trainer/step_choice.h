#pragma once

#include "base/text.h"
#include "training/trainer/trainer.h"

namespace shahmat {

// Captures the trainer's step for batches of this size, and keeps the graph if it does what the
// eager step does, and is faster. Says which, and returns whether. The trainer's state is as it
// was.
bool choose_step(Trainer& trainer, size_t batch_size, Device device, const Notify& notify);

}  // namespace shahmat
