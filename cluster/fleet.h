#pragma once

#include "base/text.h"
#include "cluster/job_script.h"
#include "cluster/slurm.h"

// A run's jobs as a whole.
namespace shahmat {

// Puts the learner on the fewest nodes that Slurm accepts, where the settings leave that open.
// Only Slurm knows what the partition, the constraints and the site's limits allow.
void fit_learner_to_nodes(JobPlan& plan);

// The scripts that a run with no jobs would be given.
std::vector<std::string> all_scripts(const JobPlan& plan);
// Lines for a shell that would submit them, as the files 1.sh, 2.sh and so on.
std::vector<std::string> all_commands(const JobPlan& plan);

// Submits the jobs that are missing, and stops the workers that are too many. The jobs that stay
// keep their place, their resources and their program.
void bring_to_strength(const JobPlan& plan, const std::vector<Job>& existing, const Notify& notify);

// Returns once all have saved and ended. Those that take over cluster.warning_seconds are
// cancelled.
void stop_all(const RunDirectory& run, const Notify& notify);

}  // namespace shahmat
