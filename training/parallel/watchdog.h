#pragma once

#include <atomic>
#include <thread>

#include "training/parallel/placement.h"
#include "training/parallel/store.h"

namespace shahmat {

// Ends this process, with status 1, when another rank has shown no life for `seconds`: a sum that
// waits for a dead rank cannot be interrupted. Rank 0 watches all, and the others watch it. It also
// passes the stop of any one rank on to the `shared` stop of all.
class Watchdog {
 public:
  Watchdog(Store store, const Placement& place, double seconds, std::stop_token own,
           std::stop_source shared);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

 private:
  void exchange_beats();
  void judge();

  Store store_;
  int rank_;
  double seconds_;
  std::stop_token own_stop_;
  std::stop_source shared_stop_;
  std::vector<int64_t> beats_;             // of the ranks watched
  std::vector<std::atomic<int>> silence_;  // in ticks, which stand still while a job is suspended
  // Two threads, because talking to a frozen host blocks.
  std::jthread judge_, talker_;
};

}  // namespace shahmat
