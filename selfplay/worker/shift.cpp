#include "selfplay/worker/shift.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/host/system.h"
#include "base/report/figures.h"
#include "base/threads.h"
#include "nn/host/compute_choice.h"
#include "rundir/free_space.h"

namespace shahmat {
namespace {

constexpr double kDiskLookSeconds = 5;

std::string progress_line(Worker& worker, bool is_held_back) {
  return fmt::format("{} games | {} pos/s{}{}", worker.shards().played().games,
                     short_count(worker.positions_per_second()), device_text(worker.devices()),
                     is_held_back ? " | waiting for the learner" : "");
}

// False once the thread has played its share of the games.
bool play_or_rest(Worker& worker, int thread, bool is_held_back) {
  if (is_held_back) sleep_for_seconds(0.05);
  return is_held_back || worker.play(thread) > 0;
}

}  // namespace

ShiftReport work_shift(Worker& worker, const Budget& limit, RunMembership* run,
                       const std::stop_token& stop, const Observer& observer) {
  const fs::path& directory = worker.shards().directory();
  std::optional<std::string> shortage = shortage_of_space(directory);
  const auto is_held_back = [&] { return run != nullptr && run->held_back(); };
  const auto is_wanted = [&] { return !shortage && (run == nullptr || run->tick()); };
  const Stopwatch uptime;
  std::atomic<bool> over = shortage.has_value();
  std::atomic<int> playing = worker.threads();
  const auto goes_on = [&] {
    return !over && !stop.stop_requested() &&
           limit.share_spent(uptime.seconds(),
                             static_cast<double>(worker.shards().played().positions)) < 1;
  };
  const auto play_on = [&](int thread) {
    while (goes_on() && play_or_rest(worker, thread, is_held_back())) {
    }
    --playing;
  };
  const auto supervise = [&] {
    for (Stopwatch since_tick, since_look; playing > 0 && !over; sleep_for_seconds(0.01)) {
      if (!since_tick.lap(0.25)) continue;
      worker.shards().flush_if_older_than(kShardSeconds);
      observer.progress(progress_line(worker, is_held_back()));
      if (since_look.lap(kDiskLookSeconds)) shortage = shortage_of_space(directory);
      if (!is_wanted()) over = true;
    }
  };
  run_in_parallel(worker.threads() + 1, over,
                  [&](int thread) { thread > 0 ? play_on(thread - 1) : supervise(); });
  worker.shards().flush();
  if (run != nullptr) run->leave();
  if (shortage) throw Error("saved and stopped, since ", *shortage);
  return {directory, worker.shards().published(), worker.devices(), worker.resignation(),
          worker.dropped_games()};
}

}  // namespace shahmat
