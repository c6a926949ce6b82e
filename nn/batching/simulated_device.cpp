#include "nn/batching/simulated_device.h"

#include "base/random.h"
#include "nn/encoding/lc0_planes.h"

namespace shahmat {
namespace {

using Seconds = std::chrono::duration<double>;

// Its lanes share it, since a device does one thing after another.
struct Timeline {
  std::mutex mutex;
  std::chrono::time_point<std::chrono::steady_clock, Seconds> free_at;
};

class SimulatedLane final : public Lane {
 public:
  SimulatedLane(const SimulatedDevice& device, std::shared_ptr<Timeline> timeline)
      : device_(device),
        timeline_(std::move(timeline)),
        planes_(device.batch_size),
        move_starts_(device.batch_size + 1),
        policy_outputs_(move_capacity(device.batch_size)),
        values_(kValuesPerPosition * device.batch_size),
        priors_(policy_outputs_.size()) {}

  BatchBuffers buffers() override {
    return {&lc0_encoder(),
            std::as_writable_bytes(std::span(planes_)),
            std::as_writable_bytes(std::span(policy_outputs_)),
            move_starts_,
            values_,
            priors_};
  }

  size_t run(size_t positions) override {
    std::unique_lock lock(timeline_->mutex);
    const decltype(Timeline::free_at) ready =
        std::chrono::steady_clock::now() + Seconds(device_.launch_seconds);
    const auto done = timeline_->free_at =
        std::max(ready, timeline_->free_at) +
        Seconds(static_cast<double>(device_.batch_size) / device_.evaluations_per_second);
    lock.unlock();
    for (size_t row = 0; row < positions; ++row) invent_outputs(row);
    std::this_thread::sleep_until(done);
    return 0;
  }

 private:
  void invent_outputs(size_t row) {
    uint64_t key = planes_[row].halfmove_clock;
    for (size_t plane = 0; plane < kInputPlanes; ++plane)
      key += std::rotl(planes_[row].planes[plane], static_cast<int>(plane % 64)) ^ plane;
    key = scramble(key);
    float total = 0;
    for (size_t i = move_starts_[row]; i < move_starts_[row + 1]; ++i) {
      const uint32_t root =
          ((static_cast<uint32_t>(key) + policy_outputs_[i]) * 0x9E3779B1U >> 28) + 1;
      total += priors_[i] = static_cast<float>(root * root);
    }
    for (size_t i = move_starts_[row]; i < move_starts_[row + 1]; ++i) priors_[i] /= total;
    const float win = static_cast<float>(key >> 56) / 512 + 0.125F;
    std::ranges::copy(std::array{win, 0.25F, 0.75F - win, 0.0F},
                      &values_[kValuesPerPosition * row]);
  }

  SimulatedDevice device_;
  std::shared_ptr<Timeline> timeline_;
  std::vector<PackedPlanes> planes_;
  std::vector<uint32_t> move_starts_;
  std::vector<uint16_t> policy_outputs_;
  std::vector<float> values_, priors_;
};

}  // namespace

std::shared_ptr<BatchQueue> simulated_queue(const SimulatedDevice& device) {
  std::vector<std::unique_ptr<Lane>> lanes(kLanesPerDevice);
  const auto timeline = std::make_shared<Timeline>();
  for (auto& lane : lanes) lane = std::make_unique<SimulatedLane>(device, timeline);
  return std::make_shared<BatchQueue>(std::move(lanes), SearchAdvice{.adaptive = false});
}

}  // namespace shahmat
