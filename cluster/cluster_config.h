#pragma once

#include <array>

#include "cluster/sbatch_options.h"
#include "training/config/run_config.h"

namespace shahmat {

enum class Role : uint8_t { Learner, Worker, Rater };
constexpr std::array kRoles{Role::Learner, Role::Worker, Role::Rater};

std::string name_of(Role role);

// What one job asks of Slurm. Empty text and 0 leave the choice to it.
struct JobRequest {
  std::string partition, time, options;
  SbatchOptions given;  // the common options, and then its own
  int nodes = 1;
  int tasks_a_node = 1;
  int gpus_a_node = 0;
  int cpus_a_task = 1;
  int memory_gb = 0;  // a node
};

// The `cluster` settings, and the requests that follow from them.
struct ClusterConfig : ClusterOptions {
  explicit ClusterConfig(const Settings& settings) : ClusterConfig(settings, RunConfig(settings)) {}

  const JobRequest& request(Role role) const { return requests[static_cast<size_t>(role)]; }
  int jobs_wanted(Role role) const;
  bool uses_gpus() const;

  // The ways in which the learner may be spread over nodes, on the fewest first.
  std::vector<JobRequest> learner_layouts;
  std::array<JobRequest, kRoles.size()> requests;

 private:
  ClusterConfig(const Settings& settings, const RunConfig& config);
};

}  // namespace shahmat
