#pragma once

#include "nn/batching/batch_queue.h"
#include "nn/encoding/lc0_planes.h"

namespace shahmat {

// Stands in for a GPU, to measure whether the CPU could keep one busy. A batch can start
// `launch_seconds` after it is sent, once the one before is done, and costs as much as a full one.
struct SimulatedDevice {
  double evaluations_per_second = 400000;
  double launch_seconds = 200e-6;
  size_t batch_size = 1024;
  const Encoder* encoder = &lc0_encoder();
  Waiting waiting = Waiting::Sleeps;
};

// Its outputs are arbitrary, but depend on all of a position's record, and on the move.
std::shared_ptr<BatchQueue> simulated_queue(const SimulatedDevice& device);

}  // namespace shahmat
