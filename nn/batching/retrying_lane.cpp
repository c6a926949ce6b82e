#include "nn/batching/retrying_lane.h"

#include <cmath>
#include <vector>

namespace shahmat {
namespace {

class RetryingLane final : public Lane {
 public:
  RetryingLane(std::unique_ptr<Lane> lane, std::shared_ptr<ExactLane> exact)
      : lane_(std::move(lane)), exact_(std::move(exact)), own_(lane_->buffers()) {}

  BatchBuffers buffers() override { return own_; }

  size_t run(size_t positions) override {
    lane_->run(positions);
    std::vector<size_t> failed;
    for (size_t row = 0; row < positions; ++row) {
      if (!std::isfinite(own_.values[kValuesPerPosition * row])) failed.push_back(row);
    }
    for (size_t done = 0; done < failed.size();) done += retry(std::span(failed).subspan(done));
    return failed.size();
  }

 private:
  // Returns how many of the rows fitted.
  size_t retry(std::span<const size_t> rows) {
    const std::scoped_lock turn(exact_->turn);
    const BatchBuffers other = exact_->lane->buffers();
    size_t count = 0;
    other.move_starts[0] = 0;
    for (; count < std::min(rows.size(), other.planes.size()); ++count) {
      const auto outputs = own_.of_moves(own_.policy_outputs, rows[count]);
      if (other.move_starts[count] + outputs.size() > other.priors.size()) break;
      other.planes[count] = own_.planes[rows[count]];
      std::ranges::copy(outputs, &other.policy_outputs[other.move_starts[count]]);
      other.move_starts[count + 1] = other.move_starts[count] + outputs.size();
    }
    exact_->lane->run(count);
    for (size_t i = 0; i < count; ++i) {
      std::copy_n(&other.values[kValuesPerPosition * i], kValuesPerPosition,
                  &own_.values[kValuesPerPosition * rows[i]]);
      std::ranges::copy(other.of_moves(other.priors, i), &own_.priors[own_.move_starts[rows[i]]]);
    }
    return count;
  }

  std::unique_ptr<Lane> lane_;
  std::shared_ptr<ExactLane> exact_;
  BatchBuffers own_;
};

}  // namespace

std::unique_ptr<Lane> with_retries(std::unique_ptr<Lane> lane, std::shared_ptr<ExactLane> exact) {
  return std::make_unique<RetryingLane>(std::move(lane), std::move(exact));
}

}  // namespace shahmat
