#pragma once

#include "nn/cuda/device_network.h"
#include "nn/host/network_host.h"
#include "training/learner/training_backend.h"

namespace shahmat {

const Backend& libtorch_backend();
const TrainingBackend& libtorch_training_backend();

// With the CPU's evaluator as the reference.
DeviceOptions device_options(const Compute& compute, size_t batch_size);

}  // namespace shahmat
