#pragma once

#include <string>

namespace shahmat {

// The cores this process may use: the least of its affinity, its cgroup's quota and Slurm's grant.
int granted_cores();

// For a process that frees and takes the same large blocks over and over. The C library would give
// them back to the system each time, and have them filled with zeros again.
void keep_freed_memory();

std::string host_name();

void sleep_for_seconds(double seconds);

}  // namespace shahmat
