#pragma once

#include "rundir/settings.h"
#include "selfplay/selfplay_game.h"
#include "training/step/trainer.h"
#include "training/window/replay_window.h"

namespace shahmat {

// 0 means no limit.
struct Budget {
  double minutes = 0;
  uint64_t positions = 0;

  bool is_set() const { return minutes > 0 || positions > 0; }
  // From 0 to 1; always 0 with no limit.
  double share_spent(double seconds_spent, double positions_spent) const;
};

struct Schedule {
  double learning_rate = 0;
  uint64_t warmup_steps = 0;
  double decay_share = 0;
  double final_rate_share = 1;
  uint64_t steady_steps = 0;  // after these the rate falls as the root of the steps; 0 for never
  double rewarm_share = 0;

  // A step's rate is this times a share. `inherited_steps` is what the first network's own training
  // is worth in this run's steps.
  double full_rate(uint64_t step, double inherited_steps = 0) const;
  double share_allowed(double budget_spent) const;
  // The share falls at once, but rises only by degrees: a high rate soon undoes what a network has
  // learned, and few new games cannot teach it again. `earlier_steps` include the inherited ones.
  double next_share(double share, double budget_spent, double earlier_steps) const;
};

struct LearnerOptions {
  size_t batch = 0;
  size_t accumulation = 1;
  int batch_threads = -1;
  double reuse = 0;
  bool augment = false;
  uint64_t publish_steps = 0;
  int threads = 0;
  double checkpoint_seconds = 0;
  uint64_t disk_bytes = 0;
  double max_backlog_seconds = 0;
  double lost_rank_seconds = 0;

  // Throws InputError if a batch cannot be shared among so many.
  void check_ranks(int ranks) const;
};

struct RatingOptions {
  double time_share = 0;
  int games = 0;
  int nodes = 0;

  int final_games() const { return 3 * games; }
};

struct WarmStartOptions {
  double sparse_minutes = 0;
  double learn_minutes = 0;
  double reuse = 0;
  double learning_rate = 0;

  bool is_wanted() const { return sparse_minutes > 0 && learn_minutes > 0; }
};

// The settings, checked and typed. configs/sparse.toml explains each.
struct RunConfig {
  explicit RunConfig(const Settings& settings);

  Budget budget;
  uint64_t seed;
  Architecture shape;
  SelfplayOptions selfplay;
  size_t selfplay_batch;
  double selfplay_pause_minutes;
  ResignationOptions resignation;
  WindowOptions window;
  Schedule schedule;
  TrainerOptions trainer;
  LearnerOptions learner;
  RatingOptions rating;
  WarmStartOptions warm_start;
};

// Sets the `network` keys.
void set_shape(Settings& settings, const Architecture& shape, const std::string& source);

}  // namespace shahmat
