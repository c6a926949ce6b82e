#pragma once

#include "nn/torch/device.h"
#include "training/step/all_reduce.h"
#include "training/trainer/trainer.h"

namespace shahmat {

std::unique_ptr<Trainer> make_trainer(const TrainerState& state, const TrainerOptions& options,
                                      Device device, AllReduce* ranks = nullptr);

}  // namespace shahmat
