#pragma once

#include <cstdint>
#include <thread>

#include "base/stopwatch.h"

namespace shahmat {

// Waking a thread can take as long as a GPU does for a small batch. So for a player on a clock the
// threads poll, which costs their cores, and sleep only when nothing comes.
enum class Waiting : uint8_t { Sleeps, Polls };

// Returns the seconds that it took. The condition may still not hold.
template <typename Condition>
double poll_briefly(Waiting waiting, const Condition& holds) {
  constexpr double kMostSeconds = 1e-3;
  if (waiting == Waiting::Sleeps || holds()) return 0;
  const Stopwatch clock;
  while (!holds() && clock.seconds() < kMostSeconds) std::this_thread::yield();
  return clock.seconds();
}

}  // namespace shahmat
