#pragma once

#include <optional>

#include "cluster/cluster_config.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {

// By these names a run's jobs are found again, so no list of them can go stale.
std::string job_name(const RunDirectory& run, Role role);

// Where Slurm writes the jobs' output.
inline fs::path job_logs(const RunDirectory& run) { return run.cluster() / "logs"; }

struct JobPlan {
  RunDirectory run;  // with an absolute path
  ClusterConfig config;
  fs::path program;  // or the container's image
  std::optional<fs::path> first_network;
  std::string precision;
};

// What sbatch is given. `count` is the size of the workers' array.
std::string job_script(const JobPlan& plan, Role role, int count);

// The text of job.sh.
std::string_view job_supervisor();

}  // namespace shahmat
