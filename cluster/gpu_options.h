#pragma once

#include <cstdint>

#include "cluster/cluster_config.h"

// Slurm has six ways to ask for GPUs, and a user's options may hold any. The settings say how many
// a job uses; the options, if they name any, how it asks for them.
namespace shahmat {

// What each node of the job is given, which may be more or fewer than it uses.
int64_t gpus_granted_a_node(const JobRequest& request);

// To follow the user's options, as names and values: what those leave to be said of GPUs.
std::vector<std::pair<std::string, std::string>> gpu_options(const JobRequest& request,
                                                             const std::string& gpu_type);

}  // namespace shahmat
