#pragma once

#include <atomic>
#include <future>
#include <set>

#include "rundir/learner_claim.h"
#include "rundir/metrics.h"
#include "training/learner/game_ledger.h"
#include "training/learner/health.h"
#include "training/learner/replica.h"
#include "training/learner/shard_feed.h"

namespace shahmat {

// The state of a run that begins with this network.
Checkpoint first_checkpoint(const Network& network, uint64_t seed);

// The role that turns games into networks. It reads a shard only when it has used up the draws
// that the earlier ones allow, so what it learns depends on the games and never on their timing.
class Learner {
 public:
  Learner(RunDirectory run, const RunConfig& config, LearnerClaim& claim,
          const Checkpoint& checkpoint, ShardFeed& feed, const LearnerHardware& hardware,
          Notify notify, std::stop_token stop = {});

  // Before start().
  void use_teacher(std::unique_ptr<Evaluator> teacher, bool from_zero) {
    replica_.window().use_teacher(std::move(teacher));
    progress_.from_zero = progress_.from_zero && from_zero;
  }
  // Before start(). Its networks carry this.
  void set_provenance(Provenance provenance) { provenance_ = std::move(provenance); }
  // Before start(), for a warm start: whatever the budget is, none of it is spent.
  void suspend_budget() { is_budget_suspended_ = true; }
  // Fills the window, and publishes the network as it stands.
  void start();
  // One step; false if there are not games enough. A network or checkpoint that falls due while the
  // last is still being written is put off, so a slow disk costs no steps.
  bool advance();
  // Publishes and checkpoints, for stopping.
  void save();
  // On the held-out games in the window, if there are any.
  std::optional<Losses> validate();
  uint64_t held_out_positions() const { return replica_.window().size(HeldOut); }

  bool finished() const;
  // Whether a stop has been requested, or the disk is nearly full.
  bool must_stop() const { return shortage_ || stop_.stop_requested(); }
  // The latter, in words.
  const std::optional<std::string>& shortage() const { return shortage_; }
  LearnerProgress progress() const;
  // Whether its rate is held below what the budget allows, to spare a trained network.
  bool is_rewarming() const;
  const Budget& budget() const { return budget_; }
  double budget_spent() const;
  const Architecture& shape() const { return config_.shape; }
  // As it would be published now.
  Network network() const { return network_snapshot()(); }
  const ShardHistory& history() const { return history_; }
  // Whether a shard that it has read is still there, and still wanted.
  bool may_read(const fs::path& shard) const;
  void confirm_claim() const { claim_.confirm(); }
  const std::optional<Losses>& recent_losses() const { return recent_losses_; }
  MetricsWriter& metrics() { return metrics_; }
  // Of the newest network that it has finished writing. This alone is for any thread.
  uint64_t step_on_disk() const { return step_on_disk_; }

 private:
  bool can_step() const;
  bool gather_games();
  void revisit_games();
  bool is_left_out(const fs::path& shard) const;
  std::function<Network()> network_snapshot() const;
  std::optional<std::vector<GameRecord>> load_into_window(const fs::path& shard, bool is_new);
  void count_shards_on_disk();
  void enter_earlier_games();
  void restore_window();
  void look_around();
  uint64_t inherited_positions() const;
  double inherited_steps() const;
  double rate_share() const;
  double learning_rate() const;
  void take_step();
  void finish_steps();
  void write_metrics();
  // Each takes what it needs now, and returns the slow part.
  std::function<void()> prepare_network();
  std::function<void()> prepare_checkpoint();
  void begin_writing(bool network, bool checkpoint);
  void finish_writing();
  void report_state(bool waiting);

  RunDirectory run_;
  const RunConfig& config_;
  LearnerClaim& claim_;
  ShardFeed& feed_;
  Notify notify_;
  std::stop_token stop_;
  Replica replica_;
  GameLedger ledger_;
  ShardHistory history_;
  Provenance provenance_;
  uint64_t saving_bytes_;  // the room that a network and a checkpoint need, twice over
  std::optional<std::string> shortage_;
  Budget budget_;
  bool is_budget_suspended_ = false;
  std::optional<fs::path> budget_source_;
  LearnerProgress progress_;  // its seconds are those before this start
  std::vector<std::string> window_to_restore_;
  uint64_t skipped_steps_;
  int skipped_in_a_row_ = 0;
  std::set<fs::path> unusable_shards_, shards_with_repeats_;
  std::map<std::string, uint64_t> damaged_by_worker_;
  std::set<std::string> excluded_, left_out_of_window_;
  bool behind_ = false;
  int drifted_ranks_ = 0;

  MetricsWriter metrics_;
  Health health_;
  std::vector<std::string> warnings_;
  std::vector<Losses> unreported_losses_;
  std::optional<Losses> recent_losses_;
  DiskCap disk_cap_;
  bool under_disk_cap_ = true;
  Stopwatch uptime_, since_checkpoint_, since_state_, since_look_, since_retiring_;
  uint64_t steps_at_start_;

  bool writes_beside_;
  uint64_t reported_step_;  // of the last metrics that a network was due with
  // While a checkpoint is written: its window, and the shards that were read since.
  std::optional<std::set<fs::path>> needed_shards_;
  std::atomic<uint64_t> step_on_disk_ = 0;
  std::future<void> writing_;  // last, so that it is waited for before anything else goes
};

}  // namespace shahmat
