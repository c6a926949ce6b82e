#include <fmt/format.h>

#include <iostream>
#include <random>

#include "base/error.h"
#include "base/system.h"
#include "base/threads.h"
#include "cli/networks/open_network.h"
#include "cli/run_setup.h"
#include "rundir/free_space.h"
#include "rundir/workers.h"
#include "training/roles/run_membership.h"

namespace shahmat::cli {
namespace {

class DiskWatch {
 public:
  explicit DiskWatch(fs::path folder)
      : folder_(std::move(folder)), shortage_(shortage_of_space(folder_)) {}

  bool is_short() {
    constexpr double kLookSeconds = 5;
    if (!shortage_ && since_look_.lap(kLookSeconds)) shortage_ = shortage_of_space(folder_);
    return shortage_.has_value();
  }
  void throw_if_short() const {
    if (shortage_) throw Error("saved and stopped, since ", *shortage_);
  }

 private:
  fs::path folder_;
  std::optional<std::string> shortage_;
  Stopwatch since_look_;
};

std::string progress_line(Worker& worker, bool is_held_back) {
  return fmt::format("{} games | {} pos/s{}{}", worker.shards().played().games,
                     short_count(worker.positions_per_second()), device_text(worker.devices()),
                     is_held_back ? " | waiting for the learner" : "");
}

// Plays until the games are done, a limit of the flags is reached, or its run lets it go.
// Throws Error, having saved, if the disk is nearly full.
void keep_playing(Worker& worker, const fs::path& folder, const Flags& flags, Console& console,
                  RunMembership* run = nullptr) {
  DiskWatch disk(folder);
  const auto is_held_back = [&] { return run != nullptr && run->held_back(); };
  const auto is_wanted = [&] { return run == nullptr || run->tick(); };
  const Budget limit{flags.minutes.value_or(0), static_cast<uint64_t>(flags.positions.value_or(0))};
  const Stopwatch uptime;
  std::atomic<bool> over = disk.is_short();
  std::atomic<int> playing = flags.threads;
  const auto goes_on = [&] {
    return !over && !stop_requested() &&
           limit.share_spent(uptime.seconds(),
                             static_cast<double>(worker.shards().played().positions)) < 1;
  };
  const auto play_on = [&](int thread) {
    while (goes_on() && (is_held_back() || worker.play(thread) > 0)) {
      if (is_held_back()) sleep_for_seconds(0.05);
    }
    --playing;
  };
  const auto supervise = [&] {
    for (Stopwatch since_tick; playing > 0 && !over; sleep_for_seconds(0.01)) {
      if (!since_tick.lap(0.25)) continue;
      worker.shards().flush_if_older_than(kShardSeconds);
      console.progress(progress_line(worker, is_held_back()));
      if (disk.is_short() || !is_wanted()) over = true;
    }
  };
  run_in_parallel(flags.threads + 1, over,
                  [&](int thread) { thread > 0 ? play_on(thread - 1) : supervise(); });
  worker.shards().flush();
  if (run != nullptr) run->leave();
  console.end_progress();
  disk.throw_if_short();
}

void print_summary(Worker& worker, const fs::path& directory) {
  const ShardWriter::Totals totals = worker.shards().published();
  std::cout << fmt::format("{} games, {} positions, in {}\n", totals.games, totals.positions,
                           worker_directory(directory, worker.name()).string());
  if (const std::string devices = device_text(worker.devices()); !devices.empty())
    std::cout << "Devices" << devices << '\n';
  if (const Resignation::Report report = worker.resignation(); report.cases > 0) {
    std::cout << fmt::format(
        "Of {} sides that would have resigned in games played out, {} drew or won; {}\n",
        report.cases, report.errors,
        report.threshold == Resignation::kNever
            ? "resignation is off"
            : fmt::format("the threshold is {:.2f}", report.threshold));
  }
  if (worker.dropped_games() > 0)
    std::cout << worker.dropped_games()
              << " games were dropped: the network's output was not finite\n";
}

// A seed from a config is a run's, and every copy of that config has it.
RunConfig worker_config(Flags flags, const std::optional<fs::path>& stored, Device device) {
  std::random_device entropy;
  flags.assignments.insert(flags.assignments.begin(),
                           concat("run.seed=", uint64_t{entropy()} << 31 ^ entropy()));
  return RunConfig(resolve_settings(flags, stored, device));
}

uint64_t games_wanted(const Flags& flags) {
  return flags.games ? *flags.games : Selfplayer::kEndless;
}

void play_fixed_network(const Flags& flags, const std::string& name, const fs::path& out,
                        const Compute& compute, Console& console) {
  const RunConfig config = worker_config(flags, std::nullopt, {});
  const Network network = open_network(name, console.notifier());
  Worker worker(out, config, compute, flags.threads, console.notifier(), games_wanted(flags));
  worker.use_network(network, name);
  keep_playing(worker, out, flags, console);
  print_summary(worker, out);
}

void play_for_run(const Flags& flags, const Compute& compute, Console& console) {
  const Device device = compute.devices[0];
  const RunDirectory run(flags.run);
  run.check_usable();
  const Stopwatch waited;
  NetworkFeed networks(run, console.notifier());
  RunConfig config(
      resolve_settings(flags, run.newest_config(), device));  // refuses bad flags before any wait
  std::optional<PublishedNetwork> first = networks.next();
  if (!first) console.note("waiting for a learner to publish the first network of " + flags.run);
  for (; !first; first = networks.next()) {
    if (stop_requested()) return;
    if (Budget{flags.minutes.value_or(0)}.share_spent(waited.seconds(), 0) >= 1)
      throw Error("no learner published a network in ", flags.run);
    sleep_for_seconds(std::clamp(waited.seconds() / 10, 0.2, 5.0));
  }
  config = worker_config(flags, run.newest_config(), device);

  const bool has_own_limit = flags.minutes || flags.positions || flags.games;
  if (!has_own_limit && is_finished(run, read_learner_state(run))) {
    console.note(flags.run + " is finished");
    return;
  }
  Worker worker(run.games(), config, compute, flags.threads, console.notifier(),
                games_wanted(flags));
  console.log_to(run.worker_log(worker.name()));
  RunMembership membership(run, worker, networks,
                           {.ends_with_run = !has_own_limit,
                            .saves_unfinished = !flags.games,
                            .pause_minutes = config.selfplay_pause_minutes},
                           console.notifier());
  worker.use_network(first->network, first->path.filename());
  keep_playing(worker, run.root(), flags, console, &membership);
  print_summary(worker, run.games());
}

}  // namespace

int selfplay(const Flags& flags) {
  Console console;
  const Compute compute = choose_compute(flags, console);
  catch_stop_signals();
  if (flags.network && flags.out) {
    play_fixed_network(flags, *flags.network, *flags.out, compute, console);
  } else {
    play_for_run(flags, compute, console);
  }
  return 0;
}

}  // namespace shahmat::cli
