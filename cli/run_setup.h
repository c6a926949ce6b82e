#pragma once

#include "cli/commands.h"
#include "cli/compute.h"
#include "training/learner/learner.h"

namespace shahmat::cli {

// Defaults, then the run's stored settings, --config, --set and the other flags. A new run gets
// the preset that suits its device, and a seed.
Settings resolve_settings(const Flags& flags, const std::optional<fs::path>& stored, Device device);

// That of --init, unless the run has begun. Throws InputError if the run cannot be used.
std::optional<Network> initial_network(const Flags& flags, const RunDirectory& run,
                                       Console& console);
// As resolve_settings, with the shape of that network.
Settings settings_for(Flags flags, const RunDirectory& run, Device device,
                      const std::optional<Network>& init);
bool differs_from_stored(const Settings& settings, const RunDirectory& run);
// As the run's next config, with a note on what has changed.
void store_settings(const Settings& settings, const RunDirectory& run, Console& console);
// Throws InputError, naming the settings, if the shapes differ.
void check_same_shape(const RunDirectory& run, const NetworkShape& stored,
                      const NetworkShape& wanted);
LearnerHardware hardware_for(const RunConfig& config, const Compute& compute, int threads,
                             Ranks* ranks);

// What `train` and `learn` share: the claim on the run, its settings and where it left off.
// Nothing is written before the flags are known to be good.
class LearningRun {
 public:
  // `chosen` stands in for the flags' device and precision.
  explicit LearningRun(const Flags& flags, const std::optional<Compute>& chosen = std::nullopt);

  // Claims the run, stores its settings, and gives a new run its warm start if it wants one.
  // Returns null if the budget is spent or a stop was asked for.
  std::unique_ptr<Learner> start_learner(ShardFeed& feed, int step_threads, Ranks* ranks = nullptr);

  std::string time_text(const Learner& learner) const;
  void note_outcome(const Learner& learner, std::string validation = {});
  // Says where the network is and how to play it.
  void print_summary();

  Console console;
  const RunDirectory directory;
  const Compute compute;
  const int threads;

 private:
  const std::optional<Network> init_, teacher_;
  const Settings settings_;

 public:
  const RunConfig config;
  std::unique_ptr<LearnerClaim> claim;

 private:
  std::optional<Checkpoint> checkpoint_to_go_on_from();
  void store_settings_once();

  bool may_warm_start_;
  // Decided at the start, so as not to undo a change that `cluster submit` makes meanwhile.
  bool has_settings_to_store_;
  std::optional<LearnerProgress> outcome_;
  std::string validation_;
  bool finished_ = false;
  double spent_at_start_ = 0;
  Stopwatch uptime_;
};

// The work of `train` and of `learn`. With no paths, the games are those of the run's workers.
void play_and_learn(LearningRun& run);
void learn_from(LearningRun& run, const std::vector<std::string>& paths, Ranks* ranks = nullptr);

// What `status` prints, from what `status --json` does.
void print_status(const Json& state);

std::string loss_text(const Learner& learner);

}  // namespace shahmat::cli
