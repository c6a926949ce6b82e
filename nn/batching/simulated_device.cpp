#include "nn/batching/simulated_device.h"

#include <cstring>

#include "base/random.h"

namespace shahmat {
namespace {

using Seconds = std::chrono::duration<double>;

template <typename T>
T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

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
        positions_(device.batch_size * device.encoder->position_bytes),
        moves_(move_capacity(device.batch_size) * device.encoder->move_bytes),
        move_starts_(device.batch_size + 1),
        values_(kValuesPerPosition * device.batch_size),
        priors_(move_capacity(device.batch_size)) {}

  BatchBuffers buffers() override {
    return {device_.encoder, positions_, moves_, move_starts_, values_, priors_};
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
    const BatchBuffers batch = buffers();
    uint64_t key = 0;
    for (size_t word = 0; word < device_.encoder->position_bytes / 8; ++word)
      key +=
          std::rotl(read<uint64_t>(batch.position(row) + 8 * word), static_cast<int>(word % 64)) ^
          word;
    key = scramble(key);
    float total = 0;
    for (size_t i = move_starts_[row]; i < move_starts_[row + 1]; ++i) {
      const uint32_t root =
          ((static_cast<uint32_t>(key) + read<uint16_t>(batch.move(i + 1) - 2)) * 0x9E3779B1U >>
           28) +
          1;
      total += priors_[i] = static_cast<float>(root * root);
    }
    for (size_t i = move_starts_[row]; i < move_starts_[row + 1]; ++i) priors_[i] /= total;
    const float win = static_cast<float>(key >> 56) / 512 + 0.125F;
    std::ranges::copy(std::array{win, 0.25F, 0.75F - win, 0.0F},
                      &values_[kValuesPerPosition * row]);
  }

  SimulatedDevice device_;
  std::shared_ptr<Timeline> timeline_;
  std::vector<std::byte> positions_, moves_;
  std::vector<uint32_t> move_starts_;
  std::vector<float> values_, priors_;
};

}  // namespace

std::shared_ptr<BatchQueue> simulated_queue(const SimulatedDevice& device) {
  std::vector<std::unique_ptr<Lane>> lanes(kLanesPerDevice);
  const auto timeline = std::make_shared<Timeline>();
  for (auto& lane : lanes) lane = std::make_unique<SimulatedLane>(device, timeline);
  return std::make_shared<BatchQueue>(std::move(lanes), SearchAdvice{.adaptive = false},
                                      device.waiting);
}

}  // namespace shahmat
