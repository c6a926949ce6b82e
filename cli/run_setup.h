#pragma once

#include "cli/commands.h"
#include "cli/compute.h"
#include "cli/run_inputs.h"
#include "training/learner/learner.h"

namespace shahmat::cli {

// Defaults, then the run's stored settings, --config, --set and the other flags. A new run gets
// the preset that suits its device, and a seed.
Settings resolve_settings(const Flags& flags, const std::optional<fs::path>& stored, Device device);

// As resolve_settings, with the shape of that network. Throws InputError if they ask for another.
Settings settings_for(const Flags& flags, const RunDirectory& run, Device device,
                      const std::optional<Network>& init, Console& console);
bool differs_from_stored(const Settings& settings, const RunDirectory& run);
// As the run's next config, with a note on what has changed.
void store_settings(const Settings& settings, const RunDirectory& run, Console& console);
// Throws InputError, naming the settings, if the shapes differ.
void check_same_shape(const RunDirectory& run, const Architecture& stored,
                      const Architecture& wanted);
LearnerHardware hardware_for(const RunConfig& config, const Compute& compute, int threads,
                             Ranks* ranks);

// What `train` and `learn` share: the claim on the run, its settings and where it left off.
// Nothing is written before the flags are known to be good.
class LearningRun {
 public:
  // `chosen` stands in for the flags' device and precision.
  LearningRun(const Flags& flags, RunInputs::Games games,
              const std::optional<Compute>& chosen = std::nullopt);

  // Claims the run, stores its settings, and gives a new run its warm start if it wants one.
  // Returns null if the budget is spent or a stop was asked for.
  std::unique_ptr<Learner> start_learner(ShardFeed& feed, int step_threads, Ranks* ranks = nullptr);

  std::string time_text(const Learner& learner) const;
  // Throws Error if it stopped because the disk is nearly full.
  void note_outcome(const Learner& learner, std::string validation = {});
  // Rates the network, and says how strong it is, where it is and how to play it.
  void conclude();

  Console console;
  const RunDirectory directory;
  const Compute compute;
  const int threads;
  RunInputs inputs;

 private:
  const Settings settings_;

 public:
  const RunConfig config;
  std::unique_ptr<LearnerClaim> claim;

 private:
  std::optional<Checkpoint> checkpoint_to_go_on_from();
  void store_settings_once();
  void announce(const Learner& learner, const Ranks* ranks);
  void rate_final_network(const LearnerProgress& progress);

  // Decided at the start, so as not to undo a change that `cluster submit` makes meanwhile.
  bool has_settings_to_store_;
  std::optional<LearnerProgress> outcome_;
  std::optional<fs::path> extended_from_;  // the network that ended the last budget
  std::string validation_;
  bool finished_ = false;
  double spent_at_start_ = 0;
  Stopwatch uptime_;
};

// The work of `train` and of `learn`.
void play_and_learn(LearningRun& run);
void learn_from(LearningRun& run, Ranks* ranks = nullptr);

// What `status` prints, from what `status --json` does.
void print_status(const Json& state);

std::string loss_text(const Learner& learner);

}  // namespace shahmat::cli
