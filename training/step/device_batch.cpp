#include "training/step/device_batch.h"

#include <ATen/ATen.h>

#include <cstring>
#include <utility>

#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

// Positions of real games have about 30 moves, and very seldom 80.
constexpr int64_t kMeanMovesAllowed = 36, kMostMovesAllowed = 96;

void pad_policy(const TrainingBatch& batch, const at::Tensor& padded) {
  auto* rows = padded.zero_().data_ptr<float>();
  for (int64_t i = 0; i < batch.inputs.size; ++i)
    std::ranges::copy(batch.policy_of(i), rows + i * padded.size(1));
}

void fill(const at::Tensor& tensor, const void* from, size_t bytes) {
  auto* to = static_cast<std::byte*>(tensor.data_ptr());
  std::memcpy(to, from, bytes);
  std::memset(to + bytes, 0, tensor.nbytes() - bytes);
}

}  // namespace

DeviceBatch DeviceBatch::of(const TrainingBatch& batch, at::Device device) {
  const at::Tensor policy = at::empty({batch.inputs.size, batch.inputs.most_moves});
  pad_policy(batch, policy);
  return {InputTensors::of(batch.inputs, device), upload(policy, device),
          upload(at::tensor(batch.wdl).view({-1, 3}), device),
          upload(at::tensor(batch.moves_left), device)};
}

FixedBatch::FixedBatch(const Encoder& encoder, int64_t positions, at::Device device)
    : encoder_(&encoder),
      positions_(positions),
      moves_(kMeanMovesAllowed * positions + 4 * int64_t{kMaxMoves}) {
  constexpr int64_t kAlignment = 256;
  const std::array<int64_t, 6> bytes{positions * static_cast<int64_t>(encoder.position_bytes),
                                     moves_ * static_cast<int64_t>(encoder.move_bytes),
                                     4 * (positions + 1),
                                     4 * positions * kMostMovesAllowed,
                                     4 * positions * 3,
                                     4 * positions};
  for (size_t i = 0; i < bytes.size(); ++i)
    starts_[i + 1] = starts_[i] + (bytes[i] + kAlignment - 1) / kAlignment * kAlignment;
  block_ = at::empty({starts_.back()}, at::device(device).dtype(at::kByte));
  tensors_ = within(block_);
}

DeviceBatch FixedBatch::within(const at::Tensor& block) const {
  const auto part = [&](size_t number, at::IntArrayRef sizes, at::ScalarType type) {
    return block.slice(0, starts_[number], starts_[number + 1])
        .view(type)
        .narrow(0, 0, c10::multiply_integers(sizes))
        .view(sizes);
  };
  return {
      {encoder_, part(0, {positions_, static_cast<int64_t>(encoder_->position_bytes)}, at::kByte),
       part(1, {moves_, static_cast<int64_t>(encoder_->move_bytes)}, at::kByte),
       part(2, {positions_ + 1}, at::kInt), kMostMovesAllowed},
      part(3, {positions_, kMostMovesAllowed}, at::kFloat),
      part(4, {positions_, 3}, at::kFloat),
      part(5, {positions_}, at::kFloat)};
}

bool FixedBatch::fits(const TrainingBatch& batch) const {
  return batch.inputs.encoder == encoder_ && batch.inputs.size == positions_ &&
         batch.inputs.most_moves <= kMostMovesAllowed &&
         std::cmp_less_equal(batch.inputs.move_starts.back(), moves_);
}

void FixedBatch::load(const TrainingBatch& batch) const {
  const at::Tensor block = staging_tensor(block_.sizes(), at::kByte, block_.device());
  const DeviceBatch host = within(block);
  const InputBatch& inputs = batch.inputs;
  fill(host.inputs.positions, inputs.positions.data(), host.inputs.positions.nbytes());
  fill(host.inputs.moves, inputs.moves.data(), inputs.move_starts.back() * encoder_->move_bytes);
  fill(host.inputs.move_starts, inputs.move_starts.data(), host.inputs.move_starts.nbytes());
  pad_policy(batch, host.policy);
  fill(host.wdl, batch.wdl.data(), host.wdl.nbytes());
  fill(host.moves_left, batch.moves_left.data(), host.moves_left.nbytes());
  // LibTorch does not reuse the pinned block before the copy is done.
  block_.copy_(block, /*non_blocking=*/true);
}

}  // namespace shahmat
