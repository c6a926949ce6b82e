#pragma once

#include "nn/sources/network_feed.h"
#include "rundir/heartbeat.h"
#include "selfplay/worker/unfinished_games.h"

namespace shahmat {

// What ties a worker in a process of its own to its run: its heartbeat, new networks, its saved
// games, and the learner's state.
class RunMembership {
 public:
  struct Options {
    bool ends_with_run = true;  // and pauses without a learner
    bool saves_unfinished = true;
    double pause_minutes = 0;
    Architecture shape = Architecture();  // that its settings are for
  };

  RunMembership(RunDirectory run, Worker& worker, NetworkFeed& networks, const Options& options,
                Notify notify);

  // Several times a second, from one thread. Returns false when the worker is to end.
  bool tick();
  // After the last game has been played.
  void leave();

  // The network that ended it by having another shape, if one did.
  const std::optional<PublishedNetwork>& next_rung() const { return next_rung_; }

  // For any thread: whether the players are to rest.
  bool held_back() const { return held_back_; }

 private:
  bool look_at_run();
  void report();

  RunDirectory run_;
  Worker& worker_;
  NetworkFeed& networks_;
  Options options_;
  Notify notify_;
  double interval_;
  Heartbeat heartbeat_;
  std::optional<UnfinishedGames> unfinished_;

  std::optional<PublishedNetwork> next_rung_;
  Json learner_beat_, waiting_for_;
  std::atomic<bool> held_back_ = false;
  uint64_t evaluations_ = 0, evaluations_at_lap_ = 0;
  Json recent_rate_;
  Stopwatch since_look_, since_save_, since_learner_beat_, since_evaluation_, lap_;
};

}  // namespace shahmat
