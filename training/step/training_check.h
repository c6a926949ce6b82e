#pragma once

#include "base/text.h"
#include "training/step/torch_trainer.h"
#include "training/trainer/probe_batch.h"

namespace shahmat {

TrainerMaker trainers_on(Device device);

// Of one step on a probe batch. It is all zeros if the step is not finite.
TensorValues gradient_of(const TrainerMaker& make, const Network& network, TrainerOptions options,
                         size_t positions);

// What rounding alone may do to such a gradient, as a relative error. It flips some ReLUs, so this
// is far more than it does to outputs.
double gradient_bar(Precision precision);

// Such as "fp16", or "fp32 with packed rows", of resolved options.
std::string training_path_name(const Family& family, const TrainerOptions& options);

struct TrainingVerdict {
  TrainerOptions options;
  double error = 0;
};

// Compares a gradient on the device with that of stock operators in fp32 on the CPU. If it fails or
// disagrees, notes that and tries those on the device. Throws Error if they do too.
TrainingVerdict check_training(const Architecture& shape, const TrainerOptions& options,
                               Device device, const TrainerMaker& make, const Notify& notify);

}  // namespace shahmat
