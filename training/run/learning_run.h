#pragma once

#include "training/ladder/ladder.h"
#include "training/run/run_inputs.h"

namespace shahmat {

LearnerHardware hardware_for(const RunConfig& config, const RunOptions& options, Ranks* ranks);

// What train() and learn() share: the claim on the run, its settings and where it left off.
class LearningRun {
 public:
  LearningRun(const RunOptions& options, RunInputs::Games games, std::stop_token stop,
              RunObserver observer);

  // One of these two, once. They return nothing if another network is to take over.
  std::optional<RunOutcome> play_and_learn();
  std::optional<RunOutcome> learn(Ranks* ranks = nullptr);
  void rate_final_network(const RunOutcome& outcome);

 private:
  // Claims the run, and stores its settings.
  std::unique_ptr<Learner> open_learner(ShardFeed& feed, const LearnerHardware& hardware);
  Checkpoint checkpoint_to_go_on_from();
  void take_up_rung(const Architecture& shape);
  Ladder ladder_of(Learner& learner, const LearnerHardware& hardware, bool repeatable);
  // Calls `work` until the budget is spent or a stop is asked for, with the ladder's matches in
  // between. Returns false if another network is to take over.
  static bool climb(Learner& learner, Ladder& ladder, const std::function<void()>& work);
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
  // Those of its present rung, once the run is claimed.
  Settings rung_settings_;
  RunConfig config_;
  bool is_in_warm_start_ = false;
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
