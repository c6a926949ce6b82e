#include "training/parallel/watchdog.h"

#include <iostream>

#include "base/host/system.h"
#include "base/text.h"

namespace shahmat {
namespace {

constexpr double kTickSeconds = 0.1;

[[noreturn]] void give_up(const std::string& reason) {
  std::cerr << concat("shahmat: ", reason, ". The same command resumes from the last checkpoint\n");
  std::_Exit(1);
}

std::jthread every_tick(std::function<void()> work) {
  return std::jthread([work = std::move(work)](const std::stop_token& stop) {
    for (; !stop.stop_requested(); sleep_for_seconds(kTickSeconds)) work();
  });
}

}  // namespace

Watchdog::Watchdog(Store store, const Placement& place, double seconds, std::stop_token own,
                   std::stop_source shared)
    : store_(std::move(store)),
      rank_(place.rank),
      seconds_(seconds),
      own_stop_(std::move(own)),
      shared_stop_(std::move(shared)),
      beats_(place.rank == 0 ? place.size : 1),
      silence_(beats_.size()),
      judge_(every_tick([this] { judge(); })),
      talker_(every_tick([this] { exchange_beats(); })) {}

void Watchdog::exchange_beats() {
  try {
    store_.add(concat("beat/", rank_), 1);
    if (store_.add("stop", own_stop_.stop_requested() ? 1 : 0) > 0) shared_stop_.request_stop();
    for (size_t rank = 0; rank < beats_.size(); ++rank) {
      const int64_t beat = store_.add(concat("beat/", rank), 0);
      if (std::exchange(beats_[rank], beat) != beat) silence_[rank] = 0;
    }
  } catch (const std::exception&) {
    give_up(concat("rank ", rank_, " has lost its connection to the others"));
  }
}

void Watchdog::judge() {
  for (size_t rank = 0; rank < silence_.size(); ++rank) {
    if (++silence_[rank] * kTickSeconds > seconds_)
      give_up(concat("rank ", rank, " has shown no life for ", seconds_, " s"));
  }
}

}  // namespace shahmat
