#pragma once

#include <functional>

#include "selfplay/worker/unfinished_games.h"
#include "training/ladder/ladder.h"
#include "training/learner/run_feed.h"
#include "training/roles/rater.h"

namespace shahmat {

// Whether one thread does all the work of a run, a piece at a time.
inline bool takes_turns(const Compute& compute, int threads) {
  return threads == 1 && !compute.has_gpu();
}

// With one thread and no clock in the budget, nothing may depend on the time.
inline bool is_repeatable(const Compute& compute, int threads, const Budget& budget) {
  return takes_turns(compute, threads) && budget.positions > 0 && budget.minutes == 0;
}

// The three roles in one process. The learner, the rater and a steward, who hands the players their
// networks and reports on them, each have a thread. `threads` others play, unless the learner is
// far behind; but a learner on the CPU is one of those, and plays while it is short of games. The
// roles exchange nothing but the run's files.
class TrainingLoop {
 public:
  struct Figures {
    uint64_t games = 0;
    double positions_per_second = 0;
    std::vector<DeviceReport> devices;
    std::optional<NetworkRating> rating;
  };

  TrainingLoop(const RunDirectory& run, const RunConfig& config, LearnerClaim& claim,
               Learner& learner, Ladder& ladder, RunFeed& feed, const Compute& compute, int threads,
               const Notify& notify);

  // Until the budget is spent, a stop is asked for, or a successor awaits its match; then saves.
  // `tick` is called on this thread, which is the learner's.
  void run(const std::function<void()>& tick);

  Figures figures() const;

 private:
  // Each does a little of one role's work, and returns false if there was none.
  bool learn();
  bool play(int thread);
  bool rate();

  void serve_players();
  void lead(const std::function<void()>& tick);
  void take_up_network();
  bool rating_is_due() const;
  void record_rating();
  void report_players();

  const RunConfig& config_;
  LearnerClaim& claim_;
  Learner& learner_;
  Ladder& ladder_;
  RunFeed& feed_;
  int threads_;
  Notify notify_;
  bool takes_turns_, learner_plays_;
  bool repeatable_;
  double rating_share_;  // of the wall time
  Worker worker_;
  Stopwatch uptime_;
  std::atomic<bool> over_ = false, learner_behind_ = false;

  // The learner's.
  uint64_t shards_shown_ = 0;
  std::string recorded_rating_;

  // The steward's.
  Heartbeat worker_heartbeat_;
  UnfinishedGames unfinished_;
  NetworkFeed networks_;
  uint64_t played_step_ = 0, shards_reported_ = 0, dropped_games_ = 0;
  Stopwatch since_report_, since_save_;

  // The rater's.
  Rater rater_;
  uint64_t rated_step_ = 0;  // on the disk when it last found nothing to rate
  std::atomic<double> rating_seconds_ = 0;
  std::atomic<bool> rater_has_work_ = true, rater_is_playing_ = false;

  mutable std::mutex figures_mutex_;
  Figures figures_;
};

}  // namespace shahmat
