#pragma once

#include <atomic>
#include <memory>

#include "base/report/json.h"
#include "nn/host/network_host.h"
#include "rundir/shards/shard_writer.h"
#include "selfplay/selfplayer.h"
#include "selfplay/worker_options.h"

namespace shahmat {

// The self-play role of one process: several threads' games, one stream of shards.
class Worker {
 public:
  // Claims a numbered directory in `games`. The number goes into the seeds, so no two workers,
  // and no worker and its successor, play the same games.
  Worker(const fs::path& games, const WorkerOptions& options, uint64_t seed, const Compute& compute,
         int threads, const Notify& notify, uint64_t total_games = Selfplayer::kEndless);

  const std::string& name() const { return name_; }
  uint64_t number() const { return number_; }
  int threads() const { return static_cast<int>(threads_.size()); }

  // Each player takes the network up at its next slice. This, devices() and state() are for one
  // thread.
  void use_network(const Network& network, const std::string& name);

  // A few milliseconds of one thread's games. Returns the number of evaluations: 0 once that
  // thread has played its share, and while there is no network.
  size_t play(int thread);

  // From any thread. Each player is held up while its games are copied.
  std::vector<GameRecord> unfinished_games();
  // Before the first play().
  void take_over(std::vector<GameRecord> unfinished);

  ShardWriter& shards() { return shards_; }
  uint64_t evaluations() const;
  Resignation::Report resignation() const { return resignation_.report(); }
  uint64_t dropped_games() const;
  double positions_per_second() const;
  std::vector<DeviceReport> devices() const { return host_.reports(); }
  // For its heartbeat.
  Json state() const;

 private:
  struct alignas(64) Thread {
    std::unique_ptr<Selfplayer> player;
    uint64_t generation = 0;
    std::atomic<uint64_t> dropped_games = 0, evaluations = 0;
    // A player passes through `turnstile` to `playing`, and so cannot starve a visitor.
    std::mutex turnstile, playing;
  };

  SelfplayOptions games_;  // first, so that bad files are refused before a number is claimed
  NetworkHost host_;
  uint64_t number_;
  std::string name_;
  ShardWriter shards_;
  Resignation resignation_;
  std::vector<Thread> threads_;
  Stopwatch uptime_;

  mutable std::mutex network_mutex_;
  PlayingNetwork network_;
  std::string network_name_;
  Stopwatch since_network_;
  std::atomic<uint64_t> generation_ = 0;
};

}  // namespace shahmat
