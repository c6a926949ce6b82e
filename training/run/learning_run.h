#pragma once

#include "training/learner/learner.h"
#include "training/run/run_inputs.h"

namespace shahmat {

LearnerHardware hardware_for(const RunConfig& config, const RunOptions& options, Ranks* ranks);

// What train() and learn() share: the claim on the run, its settings and where it left off.
class LearningRun {
 public:
  LearningRun(const RunOptions& options, RunInputs::Games games, std::stop_token stop,
              RunObserver observer);

  // One of these two, once.
  RunOutcome play_and_learn();
  RunOutcome learn(Ranks* ranks = nullptr);
  void rate_final_network(const RunOutcome& outcome);

 private:
  // Claims the run, stores its settings, and gives a new run its warm start if it wants one.
  // Returns null if a stop came in that.
  std::unique_ptr<Learner> open_learner(ShardFeed& feed, const LearnerHardware& hardware);
  std::optional<Checkpoint> checkpoint_to_go_on_from();
  void store_settings_once();
  // False if the budget is spent already.
  bool start(Learner& learner, const Ranks* ranks);
  void announce(const Learner& learner, const Ranks* ranks) const;
  void show(const Learner& learner, const std::string& before, const std::string& after) const;
  // Throws Error if it stopped because the disk is nearly full.
  RunOutcome outcome_of(const Learner& learner);

  const RunOptions& options_;
  const std::stop_token stop_;
  RunObserver observer_;
  const Notify notify_ = [this](const std::string& text) { observer_.note(text); };
  const RunDirectory directory_;
  RunInputs inputs_;
  const Settings settings_;
  const RunConfig config_;
  // Decided at the start, so as not to undo a change that `cluster submit` makes meanwhile.
  bool has_settings_to_store_;

  std::unique_ptr<LearnerClaim> claim_;
  fs::path log_;
  std::optional<fs::path> extended_from_;  // the network that ended the last budget
  bool is_short_of_space_ = false;
  double spent_at_start_ = 0;
  Stopwatch uptime_;
};

}  // namespace shahmat
