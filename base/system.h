#pragma once

#include <string>

namespace shahmat {

// The cores this process may use: the least of its affinity, its cgroup's quota and Slurm's grant.
int granted_cores();

std::string host_name();

void sleep_for_seconds(double seconds);

}  // namespace shahmat
