#include "nn/batching/simulated_device.h"

#include "base/random.h"
#include "nn/encoding/lc0_planes.h"

namespace shahmat {
namespace {

class SimulatedLane final : public Lane {
 public:
  explicit SimulatedLane(const SimulatedDevice& device)
      : device_(device),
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
    const Timeline::Time done =
        device_.timeline->book(device_.launch_seconds, static_cast<double>(device_.batch_size) /
                                                           device_.evaluations_per_second);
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
  std::vector<PackedPlanes> planes_;
  std::vector<uint32_t> move_starts_;
  std::vector<uint16_t> policy_outputs_;
  std::vector<float> values_, priors_;
};

}  // namespace

Timeline::Time Timeline::book(double delay, double seconds) {
  const Time ready = std::chrono::steady_clock::now() + Seconds(delay);
  const std::scoped_lock lock(mutex_);
  return free_at_ = std::max(ready, free_at_) + Seconds(seconds);
}

std::shared_ptr<BatchQueue> simulated_queue(const SimulatedDevice& device) {
  std::vector<std::unique_ptr<Lane>> lanes(kLanesPerDevice);
  for (auto& lane : lanes) lane = std::make_unique<SimulatedLane>(device);
  return std::make_shared<BatchQueue>(std::move(lanes), SearchAdvice{.adaptive = false});
}

}  // namespace shahmat
