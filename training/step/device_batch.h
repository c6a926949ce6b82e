#pragma once

#include "nn/torch/input_tensors.h"
#include "training/window/training_batch.h"

namespace shahmat {

// A TrainingBatch on a device. Nothing here waits for it.
struct DeviceBatch {
  // On the CPU it shares the batch's memory.
  static DeviceBatch of(const TrainingBatch& batch, at::Device device);

  InputTensors inputs;
  at::Tensor policy;  // [positions, most_moves]
  at::Tensor wdl, moves_left;
};

// One whose sizes and addresses never change, as a graph needs. Its moves are padded.
class FixedBatch {
 public:
  FixedBatch(const Encoder& encoder, int64_t positions, at::Device device);

  // Nearly every batch of that many positions does.
  bool fits(const TrainingBatch& batch) const;
  void load(const TrainingBatch& batch) const;
  const DeviceBatch& tensors() const { return tensors_; }

 private:
  // Views of the block, or of its twin on the host.
  DeviceBatch within(const at::Tensor& block) const;

  const Encoder* encoder_;
  int64_t positions_, moves_;
  std::array<int64_t, 7> starts_{};
  at::Tensor block_;
  DeviceBatch tensors_;
};

}  // namespace shahmat
