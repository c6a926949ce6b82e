#pragma once

#include "base/text.h"
#include "nn/batching/queue_evaluator.h"
#include "nn/cuda/device_path.h"
#include "nn/torch/device.h"

namespace shahmat {

struct DeviceOptions {
  // Each device takes the first that it has, and that is right. A fused one must also be faster.
  std::vector<DevicePath> paths;
  size_t batch_size = 1;  // lowered, with a note, where memory is short
  // What is right. Without it, that is any path which can be set up.
  std::function<EvaluatorFactory(const Network&)> reference{};
  size_t lanes = kLanesPerDevice;
  LaneWrapper wrap_lane{};
  Waiting waiting = Waiting::Sleeps;
};

// A network on one or more GPUs, each behind its queue. Given the CPU as a device, the same code
// runs there, slowly.
class DeviceNetwork {
 public:
  struct Verdict {
    DevicePath path;
    double error = 0;  // the largest that its check saw
  };

  // Notes each path that it gives up, and what it has timed. Throws Error if a device has none
  // left.
  DeviceNetwork(const Network& network, const Devices& devices, const DeviceOptions& options,
                const Notify& notify);
  ~DeviceNetwork();

  const Architecture& shape() const { return shape_; }
  // Of the same shape. Batches launched from now on use it.
  void swap_weights(const Network& network);

  // One for each device. They may outlive this object.
  const BatchQueues& queues() const { return queues_; }
  const std::vector<Verdict>& verdicts() const { return verdicts_; }

 private:
  struct Subject;
  class Placement;

  Architecture shape_;
  std::vector<Placement> placements_;
  BatchQueues queues_;
  std::vector<Verdict> verdicts_;
};

}  // namespace shahmat
