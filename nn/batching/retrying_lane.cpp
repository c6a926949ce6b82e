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
    for (; count < std::min(rows.size(), other.rows()); ++count) {
      const size_t moves = own_.priors_of(rows[count]).size();
      if (other.move_starts[count] + moves > other.priors.size()) break;
      std::copy_n(own_.position(rows[count]), own_.encoder->position_bytes, other.position(count));
      std::copy_n(own_.move(own_.move_starts[rows[count]]), moves * own_.encoder->move_bytes,
                  other.move(other.move_starts[count]));
      other.move_starts[count + 1] = other.move_starts[count] + moves;
    }
    exact_->lane->run(count);
    for (size_t i = 0; i < count; ++i) {
      std::copy_n(&other.values[kValuesPerPosition * i], kValuesPerPosition,
                  &own_.values[kValuesPerPosition * rows[i]]);
      std::ranges::copy(other.priors_of(i), own_.priors_of(rows[i]).begin());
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
