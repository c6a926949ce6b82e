#include "nn/cuda/device_lane.h"

#include <ATen/ATen.h>

#include <utility>

#include "nn/models/model.h"
#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

constexpr std::array kBatchParts{&BatchTensors::positions, &BatchTensors::moves,
                                 &BatchTensors::move_starts, &BatchTensors::values,
                                 &BatchTensors::priors};
// Below this a GPU's time hardly depends on the size, or on the plan.
constexpr size_t kSmallBatch = 128;

BatchTensors host_tensors(const Encoder& encoder, int64_t positions, at::Device device) {
  const auto moves = static_cast<int64_t>(move_capacity(positions));
  const auto zeros = [&](at::IntArrayRef sizes, at::ScalarType type) {
    return staging_tensor(sizes, type, device).zero_();
  };
  return {zeros({positions, static_cast<int64_t>(encoder.position_bytes)}, at::kByte),
          zeros({moves, static_cast<int64_t>(encoder.move_bytes)}, at::kByte),
          zeros({positions + 1}, at::kInt), zeros({positions, kValuesPerPosition}, at::kFloat),
          zeros({moves}, at::kFloat)};
}

template <typename T>
std::span<T> span_of(const at::Tensor& tensor) {
  return {static_cast<T*>(tensor.data_ptr()), tensor.nbytes() / sizeof(T)};
}

}  // namespace

FamilyModel::Uploader uploader_for(const Network& network, const DevicePath& path) {
  const FamilyModel& model = model_of(*network.shape.family);
  if (path.fused) return model.fused_path(network);
  if (path.kernels && model.fast_path) return model.fast_path(network);
  return [&network, operators = path.operators()](Device device) {
    return std::make_unique<Model>(network, device, operators);
  };
}

// In this order the smaller graphs fit into the memory of the first.
std::vector<size_t> bucket_sizes(size_t largest) {
  std::vector<size_t> sizes{largest};
  for (const size_t size : {8192, 4096, 2048, 1024, 512, 256, 128, 32, 8, 1}) {
    if (size < largest) sizes.push_back(size);
  }
  return sizes;
}

DeviceLane::DeviceLane(Device device, const Encoder& encoder,
                       std::shared_ptr<const NewestWeights> newest, const DevicePath& path,
                       const std::vector<size_t>& buckets, Waiting waiting)
    : stream_(make_stream(device, Urgency::Usual, waiting)),
      newest_(std::move(newest)),
      copied_(newest_->load()),
      host_(host_tensors(encoder, static_cast<int64_t>(buckets[0]), torch_device(device))),
      buffers_{&encoder,
               span_of<std::byte>(host_.positions),
               span_of<std::byte>(host_.moves),
               span_of<uint32_t>(host_.move_starts),
               span_of<float>(host_.values),
               span_of<float>(host_.priors)} {
  // Memory that is taken on the lane's own stream has no other stream's work pending on it.
  stream_->run([&] {
    for (const auto part : kBatchParts)
      on_device_.*part = at::zeros_like(host_.*part, at::device(torch_device(device)));
    working_ = copied_->computing_in(scalar_type(path.precision));
    working_->copy_weights(*copied_);
  });
  for (const size_t size : buckets) {
    const auto rows = static_cast<int64_t>(size);
    const InputTensors inputs{&encoder, on_device_.positions.narrow(0, 0, rows),
                              on_device_.moves.slice(0, 0, rows * kMaxMoves),
                              on_device_.move_starts.narrow(0, 0, rows + 1)};
    const Stream::Work work = [this, inputs] {
      working_->evaluate(inputs, on_device_.values.narrow(0, 0, inputs.size()), on_device_.priors);
    };
    // Timing is slow, and a device that is the limit has full batches.
    if (device.is_gpu() && size == buckets[0] && size >= kSmallBatch) {
      const TimedPlans timed(device);
      stream_->run(work);
    }
    buckets_[size] = path.graphs ? stream_->capture(work) : work;
  }
}

size_t DeviceLane::run(size_t positions) {
  use_torch_threads(1);
  const auto bucket = buckets_.lower_bound(positions);
  // The rest of the bucket gets no moves.
  const uint32_t moves = buffers_.move_starts[positions];
  std::ranges::fill(buffers_.move_starts.subspan(positions + 1, bucket->first - positions), moves);

  const auto copy_start = [&](const at::Tensor& from, const at::Tensor& to, size_t rows) {
    stream_->copy(to.data_ptr(), from.data_ptr(), rows * from.stride(0) * from.element_size());
  };
  const auto before = std::exchange(copied_, newest_->load());
  stream_->run([&] {
    if (copied_ != before) working_->copy_weights(*copied_);
    copy_start(host_.positions, on_device_.positions, positions);
    copy_start(host_.move_starts, on_device_.move_starts, bucket->first + 1);
    copy_start(host_.moves, on_device_.moves, moves);
    bucket->second();
    copy_start(on_device_.values, host_.values, positions);
    copy_start(on_device_.priors, host_.priors, moves);
  });
  return 0;
}

}  // namespace shahmat
