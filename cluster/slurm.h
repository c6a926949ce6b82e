#pragma once

#include <vector>

#include "cluster/cluster_config.h"
#include "rundir/layout/run_directory.h"

// Slurm's own commands. Each throws Error with what Slurm said.
namespace shahmat {

struct Job {
  std::string id;  // as 123, or 123_4 in an array
  Role role;
  std::string state, time_used, time_limit;
  std::string place;  // its nodes, or why it waits

  bool is_pending() const { return state == "PENDING"; }
};

// This user's jobs of the run that Slurm is not done with, an array's one by one, oldest first.
std::vector<Job> list_jobs(const RunDirectory& run);

// False too where there is no Slurm to ask.
bool would_accept(const std::string& script);
// Submits nothing. Throws InputError if Slurm would refuse the script.
void check_script(const std::string& script);
// Returns the job's number.
std::string submit_script(const std::string& script, const std::vector<std::string>& options);
// What submit_script runs, before its options.
std::vector<std::string> submit_command(const std::string& script);

// Asks running jobs to save and end, and cancels the others.
void ask_to_stop(const std::vector<Job>& jobs);
void cancel(const std::vector<Job>& jobs);

}  // namespace shahmat
