#pragma once

#include "benchmarks/gpu/checks.h"
#include "nn/cuda/device_network.h"
#include "selfplay/throughput.h"
#include "training/step/torch_trainer.h"

// What the speeds and the sweep both measure.
namespace shahmat::gpu_check {

// Those of the presets `warm`, `h100` and `resnet`.
std::vector<Architecture> measured_shapes(const Setup& setup);

struct EvaluationRates {
  DevicePath path;
  double peak = 0;
  SelfplayRates selfplay;
};

EvaluationRates evaluation_rates(const Setup& setup, const Network& network,
                                 const DeviceOptions& options, double seconds);

// Samples a second on the first device, with the drawing of the batches.
struct TrainingRates {
  double eager = 0, chosen = 0;  // which is by a graph, if that is right and faster
};

TrainingRates training_rates(const Setup& setup, const Network& network,
                             const TrainerOptions& options, size_t batch, double seconds);

}  // namespace shahmat::gpu_check
