#pragma once

#include "nn/families/registry.h"
#include "rundir/budget.h"
#include "selfplay/worker_options.h"
#include "training/config/setting.h"
#include "training/config/settings.h"
#include "training/trainer_options.h"
#include "training/window/replay_window.h"

namespace shahmat {

struct Schedule {
  double learning_rate = 0.0015;
  uint64_t warmup_steps = 20;
  double decay_share = 0.5;
  double final_rate_share = 0.03;
  uint64_t steady_steps = 20000;
  double rewarm_share = 0.5;

  // A step's rate is this times a share. `inherited_steps` is what the first network's own training
  // is worth in this run's steps.
  double full_rate(uint64_t step, double inherited_steps = 0) const;
  double share_allowed(double budget_spent) const;
  // The share falls at once, but rises only by degrees: a high rate soon undoes what a network has
  // learned, and few new games cannot teach it again. `earlier_steps` include the inherited ones.
  double next_share(double share, double budget_spent, double earlier_steps) const;
};

struct LearnerOptions {
  size_t batch = 1024;
  size_t accumulation = 1;
  int batch_threads = -1;
  double reuse = 2;
  bool augment = true;
  uint64_t publish_steps = 8;
  int threads = 0;
  double checkpoint_seconds = 15;
  double disk_gb = 0;
  double max_backlog_seconds = 60;
  double lost_rank_seconds = 60;

  uint64_t disk_bytes() const { return static_cast<uint64_t>(disk_gb * 1e9); }
  // Throws InputError if a batch cannot be shared among so many.
  void check_ranks(int ranks) const;
};

struct RatingOptions {
  double time_share = 0.02;
  int games = 60;
  int nodes = 64;

  int final_games() const { return 3 * games; }
};

struct WarmStartOptions {
  double sparse_minutes = 0;
  double learn_minutes = 0;
  double reuse = 0.5;
  double learning_rate = 0.002;

  bool is_wanted() const { return sparse_minutes > 0 && learn_minutes > 0; }
};

struct LadderOptions {
  enum Match : uint8_t { EqualTime, EqualNodes, Never };

  std::string rungs = "auto";
  bool deep = false;
  double lesson_share = 0.5;
  double time_share = 0.5;
  Match match = EqualTime;
  int games = 600;
  int nodes = 200;

  bool is_automatic() const { return rungs == "auto"; }
};

constexpr int kMostOfAJob = 4096;  // nodes, GPUs or cores

struct JobOptions {
  int cpus, gpus = 0, memory_gb = 0;
  std::string partition{}, time{}, options{};
};

struct ClusterOptions {
  int workers = 4;
  bool has_rater = true;
  std::string partition{}, account{}, time{}, gpu_type{}, options{}, setup{}, container{};
  int warning_seconds = 180, most_failures = 5;
  int learner_nodes = 0;
  JobOptions worker{.cpus = 4}, learner{.cpus = 4}, rater{.cpus = 1};
};

// The settings, typed. Each field's initial value is its default; setting_list.cpp has the rest.
struct RunConfig {
  static constexpr uint64_t kNoSeed = -1;

  RunConfig() = default;
  // Throws InputError for a value out of its range.
  explicit RunConfig(const Settings& settings);

  Budget budget;
  uint64_t seed = kNoSeed;
  std::string family = families().front()->name;
  Architecture::Values network;  // the keys of every family
  Architecture shape{*families().front()};
  WorkerOptions worker;
  std::string start_fen;
  WindowOptions window;
  Schedule schedule;
  TrainerOptions trainer;
  LearnerOptions learner;
  RatingOptions rating;
  LadderOptions ladder;
  WarmStartOptions warm_start;
  ClusterOptions cluster;
};

Declarations declare_settings(RunConfig& config);

// Sets the `network` keys.
void set_shape(Settings& settings, const Architecture& shape, const std::string& source);

}  // namespace shahmat
