#pragma once

#include <chrono>

#include "nn/batching/batch_queue.h"

namespace shahmat {

// The time of a device that does one thing after another, for any number of threads.
class Timeline {
 public:
  using Seconds = std::chrono::duration<double>;
  using Time = std::chrono::time_point<std::chrono::steady_clock, Seconds>;

  // When work will be done that can start after `delay` and takes `seconds`.
  Time book(double delay, double seconds);

 private:
  std::mutex mutex_;
  Time free_at_;
};

// Stands in for a GPU, to measure whether the CPU could keep one busy. A batch can start
// `launch_seconds` after it is sent, once the one before is done, and costs as much as a full one.
struct SimulatedDevice {
  double evaluations_per_second = 400000;
  double launch_seconds = 200e-6;
  size_t batch_size = 1024;
  std::shared_ptr<Timeline> timeline = std::make_shared<Timeline>();  // its copies share it
};

// Its outputs are arbitrary, but depend on all of Lc0's input planes, and on the move.
std::shared_ptr<BatchQueue> simulated_queue(const SimulatedDevice& device);

}  // namespace shahmat
