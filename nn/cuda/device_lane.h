#pragma once

#include <map>
#include <mutex>

#include "nn/batching/lane.h"
#include "nn/cuda/device_path.h"
#include "nn/cuda/stream.h"
#include "nn/torch/family_model.h"

namespace shahmat {

// A device's newest weights, in fp32. Each lane copies them into its own before its next batch, so
// a new network neither stops the device nor needs new graphs.
class NewestWeights {
 public:
  using Pointer = std::shared_ptr<const DeviceModel>;

  Pointer load() const {
    const std::scoped_lock lock(mutex_);
    return weights_;
  }
  void store(Pointer weights) {
    const std::scoped_lock lock(mutex_);
    weights_.swap(weights);
  }

 private:
  mutable std::mutex mutex_;  // GCC 11 has no atomic shared_ptr
  Pointer weights_;
};

// Of the weights in the form that a path needs. The network must outlive it.
FamilyModel::Uploader uploader_for(const Network& network, const DevicePath& path);

// The batches that a lane pads to, largest first.
std::vector<size_t> bucket_sizes(size_t largest);

// As in BatchBuffers.
struct BatchTensors {
  at::Tensor positions, moves, move_starts, values, priors;
};

// Pinned buffers, a stream, weights, and a graph for each of a few batch sizes.
class DeviceLane final : public Lane {
 public:
  // `buckets` are the first of bucket_sizes(). Throws what LibTorch throws, as when the batch is
  // too large.
  DeviceLane(Device device, const Encoder& encoder, std::shared_ptr<const NewestWeights> newest,
             const DevicePath& path, const std::vector<size_t>& buckets,
             Waiting waiting = Waiting::Sleeps);

  BatchBuffers buffers() override { return buffers_; }
  size_t run(size_t positions) override;

 private:
  // First, so that it is still this lane's when freeing a pinned buffer records an event on it.
  std::unique_ptr<Stream> stream_;
  std::shared_ptr<const NewestWeights> newest_;
  NewestWeights::Pointer copied_;
  std::unique_ptr<DeviceModel> working_;
  BatchTensors host_, on_device_;
  BatchBuffers buffers_;
  std::map<size_t, Stream::Work> buckets_;  // by the most positions that each takes
};

}  // namespace shahmat
