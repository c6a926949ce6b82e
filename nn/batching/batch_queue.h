#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/stopwatch.h"
#include "engine/search/evaluator.h"
#include "nn/batching/lane.h"
#include "nn/batching/waiting.h"

namespace shahmat {

// One fills while two are in flight.
constexpr size_t kLanesPerDevice = 3;

struct DeviceTotals {
  uint64_t evaluations = 0;
  uint64_t batches = 0;
  uint64_t retried = 0;  // in fp32
  size_t batch_size = 0;

  // The mean share of a batch that was used.
  double fill() const;
};

// Fills one device's batches from any number of threads. A thread reserves rows with one
// compare-and-swap, and encodes its leaves straight into the lane's buffers. Each lane has a
// thread that launches it and copies each submission's results out in one piece, so no search
// thread that is busy elsewhere can hold a lane up. The leaves themselves stay in their own core's
// cache.
class BatchQueue {
 public:
  // The leaves of one submit(), and their results on the way to them. It can be used again.
  struct Ticket {
    std::vector<Leaf*> leaves;
    std::vector<float> values, priors;  // as in BatchBuffers
    std::atomic<size_t> unfinished = 0;
  };

  BatchQueue(std::vector<std::unique_ptr<Lane>> lanes, SearchAdvice advice,
             Waiting waiting = Waiting::Sleeps);
  // Everything submitted must have been waited for.
  ~BatchQueue();

  // The first waits only while every lane is in flight. All return the seconds that they waited.
  double submit(std::span<Leaf* const> leaves, Ticket& ticket);
  double wait(const Ticket& ticket);
  // Waits too, and gives the leaves their results.
  double collect(const Ticket& ticket);
  // Throws what a lane threw, if one did. Results since then are worthless.
  void check() const;

  SearchAdvice advice() const { return advice_; }
  const Encoder& encoder() const { return *slots_[0].buffers.encoder; }
  size_t batch_size() const { return batch_size_; }
  size_t lanes() const { return slots_.size(); }
  // Leaves submitted and not yet finished.
  size_t load() const { return load_; }
  DeviceTotals totals() const { return {evaluations_, batches_, retried_, batch_size_}; }

 private:
  // Lets threads sleep until a condition on other atomics holds.
  class Signal {
   public:
    explicit Signal(Waiting waiting) : waiting_(waiting) {}

    void raise() {
      ++count_;
      count_.notify_all();
    }
    // Returns the seconds that it waited.
    template <typename Condition>
    double wait_until(const Condition& holds) {
      double waited = poll_briefly(waiting_, holds);
      for (uint32_t seen = count_; !holds(); seen = count_) {
        const Stopwatch clock;
        count_.wait(seen);
        waited += clock.seconds();
      }
      return waited;
    }

   private:
    Waiting waiting_;
    std::atomic<uint32_t> count_ = 0;
  };

  // How far the one lane that takes leaves is reserved.
  struct alignas(8) Filling {
    enum State : uint8_t { Closed, Open, Full };

    uint32_t moves = 0;
    uint16_t rows = 0;
    uint8_t slot = 0;
    State state = Closed;
  };
  static_assert(std::atomic<Filling>::is_always_lock_free);

  struct Slot {
    // Rows of one ticket, and where their results go in it.
    struct Share {
      Ticket* ticket;
      size_t rows, first_leaf, first_move;
    };

    std::unique_ptr<Lane> lane;
    BatchBuffers buffers;
    std::vector<Share> shares;  // each at its first row
    std::atomic<size_t> written = 0;
    Signal for_writing{Waiting::Sleeps};
  };

  // Returns the state before and after.
  std::pair<Filling, Filling> reserve(std::span<Leaf* const> leaves, double& waited);
  void serve(uint8_t index);
  bool has_room() const;
  Filling fill(uint8_t index);
  void launch(Slot& slot, Filling filled);
  void deliver(const Slot& slot, size_t rows);

  SearchAdvice advice_;
  size_t batch_size_;
  std::deque<Slot> slots_;
  alignas(64) std::atomic<Filling> filling_{};
  alignas(64) Signal for_lanes_;
  Signal for_searches_;
  std::mutex turn_to_fill_;  // among the lanes' threads alone
  std::atomic<int> in_flight_ = 0;
  std::atomic<size_t> load_ = 0;
  std::atomic<uint64_t> evaluations_ = 0, batches_ = 0, retried_ = 0;
  std::atomic<bool> stopping_ = false, failed_ = false;
  std::once_flag first_failure_;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace shahmat
