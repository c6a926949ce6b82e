#pragma once

#include "cluster/fleet.h"
#include "nn/network.h"

namespace shahmat {

struct SubmissionOptions {
  fs::path directory;
  SettingChoices settings{};
  std::optional<std::string> init{};
  std::string precision = "auto";
  fs::path program;  // of which the jobs run a copy, unless the settings name a container
};

// A run's jobs, checked as far as they can be before their wait in the queue.
class Submission {
 public:
  enum class Outcome : uint8_t { RunIsFinished, AllNew, SomeKept };

  // Changes nothing.
  Submission(SubmissionOptions options, Notify notify);

  const JobPlan& plan() const { return plan_; }
  // Stores the run's settings, and submits the jobs that are missing. `report` is told of each.
  Outcome submit(const Notify& report) const;

 private:
  Settings resolved_settings() const;
  void store_run() const;

  SubmissionOptions options_;
  Notify notify_;
  RunDirectory run_;
  std::optional<Network> init_;
  Settings settings_;
  JobPlan plan_;
};

}  // namespace shahmat
