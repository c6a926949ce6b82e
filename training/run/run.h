#pragma once

#include <stop_token>

#include "base/report/observer.h"
#include "nn/host/network_host.h"
#include "training/config/settings.h"
#include "training/learner/checkpoint.h"

namespace shahmat {

// A user's module, with its first weights.
using ModelMaker = std::function<Network(uint64_t seed)>;

struct RunOptions {
  fs::path directory = "runs/default";
  SettingChoices settings{};
  std::optional<std::string> init{};  // a NET, for a new run
  ModelMaker model{};                 // with settings.has_model
  // For learn(). The run remembers both, until it is given others or "none".
  std::optional<std::string> teacher{};
  std::vector<std::string> data{};

  Compute compute{};
  std::optional<int> threads{};  // by default, its share of the cores granted
  // After a stop the network is still rated, unless this is requested too.
  std::stop_token hurry{};
};

struct RunObserver : Observer {
  // Several times a second.
  std::function<void(const LearnerProgress&)> learned = [](const LearnerProgress&) {};
};

struct RunOutcome {
  struct Validation {
    std::optional<Losses> losses;
    uint64_t positions;  // held out
  };

  enum : uint8_t { Finished, Stopped, FollowedFirstRank } ending;
  LearnerProgress progress{};
  std::optional<Validation> validation{};  // of a run that has learned all it was to from `data`
};

// Both begin a run or resume it, and go on until its budget is spent or a stop is requested. Then
// they save, and rate the network. Nothing is written before the options are known to be good.

// Plays, learns and rates.
RunOutcome train(const RunOptions& options, const std::stop_token& stop = {},
                 const RunObserver& observer = {});
// Only learns: from the run's workers, or from `data`. Under Slurm or torchrun it is one rank.
RunOutcome learn(const RunOptions& options, const std::stop_token& stop = {},
                 const RunObserver& observer = {});

}  // namespace shahmat
