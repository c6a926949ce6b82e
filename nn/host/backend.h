#pragma once

#include "base/text.h"
#include "nn/batching/queue_evaluator.h"
#include "nn/device.h"
#include "nn/network.h"

namespace shahmat {

struct Compute;

// A network on one or more devices, each behind its queue.
class PlacedNetwork {
 public:
  virtual ~PlacedNetwork() = default;

  // Of the same shape. Batches launched from now on use it.
  virtual void swap_weights(const Network& network) = 0;
  // One for each device. They may outlive this object.
  virtual const BatchQueues& queues() const = 0;
  // How that device evaluates it, such as "fp16 with graphs".
  virtual std::string path_name(size_t device) const = 0;
};

// What runs networks, beyond the families' own evaluators for the CPU: LibTorch in the program, and
// the user's PyTorch in the Python package. Nothing above it links either.
class Backend {
 public:
  virtual ~Backend() = default;

  // Why it could use no GPU, and what to do about that; empty if it could.
  virtual std::string lack_of_cuda() const = 0;
  // As parse_devices(), for this computer.
  virtual Devices choose_devices(std::string_view text) const = 0;
  // With each GPU's model.
  virtual std::string describe(const Devices& devices) const = 0;
  // For the work of the calling thread. Free if unchanged.
  virtual void use_threads(int threads) const = 0;

  // On the CPU and in fp32, by the network's model.
  virtual EvaluatorFactory model_evaluators(const Network& network) const = 0;
  virtual std::unique_ptr<PlacedNetwork> place(const Network& network, const Compute& compute,
                                               size_t batch_size, const Notify& notify) const = 0;
  // The bytes of the file.
  virtual std::string to_onnx(const Network& network) const = 0;
};

// Each program defines this.
const Backend& backend();

}  // namespace shahmat
