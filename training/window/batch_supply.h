#pragma once

#include <deque>
#include <future>

#include "training/window/replay_window.h"

namespace shahmat {

constexpr int kBatchThreadsForAGpu = 2;

struct BatchOptions {
  const Encoder* encoder = nullptr;
  size_t size = 0;
  size_t parts = 1;  // of nearly equal size, for accumulating the gradient
  bool augment = false;
  size_t threads = 0;  // that prepare batches ahead; with none, each is made when it is taken
  size_t first = 0;    // where this rank's positions begin in the whole batch
};

// Each step's batch, drawn from a window and encoded. The batches follow from the random state
// alone, whatever the number of threads, parts and ranks.
class BatchSupply {
 public:
  using Parts = std::vector<TrainingBatch>;

  BatchSupply(const ReplayWindow& window, const BatchOptions& options, uint64_t random_state)
      : window_(window), options_(options), taken_(random_state), prepared_(random_state) {}

  // The window must stay as it is until `certain` batches, this one included, have been taken.
  // The result is valid until the next call.
  const Parts& take(size_t certain);

  // From the next batch on. False if the parts are already as small as they can be.
  bool halve_parts();

  const BatchOptions& options() const { return options_; }
  // As of the batches taken.
  uint64_t random_state() const { return taken_.state(); }

 private:
  const ReplayWindow& window_;
  BatchOptions options_;
  Random taken_, prepared_;
  Parts current_;
  std::deque<std::future<Parts>> ahead_;
};

}  // namespace shahmat
