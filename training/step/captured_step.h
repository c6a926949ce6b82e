#pragma once

#include "nn/cuda/stream.h"
#include "training/step/device_batch.h"

namespace shahmat {

// A training step as one CUDA graph, for batches of one size.
class CapturedStep {
 public:
  // It returns its report, and changes tensors only in place.
  using Step = std::function<at::Tensor(const DeviceBatch&)>;

  // Takes a few steps on the example. Throws what LibTorch throws if they cannot be captured.
  CapturedStep(Device device, const TrainingBatch& example, const Step& step);

  bool fits(const TrainingBatch& batch) const { return batch_.fits(batch); }
  // Only queues the step, on the current stream.
  at::Tensor replay(const TrainingBatch& batch) const;

 private:
  std::unique_ptr<Stream> stream_;
  FixedBatch batch_;
  at::Tensor report_;
  Stream::Work replay_;
};

}  // namespace shahmat
