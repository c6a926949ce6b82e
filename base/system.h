#pragma once

#include <cstdint>
#include <string>

namespace shahmat {

// The cores this process may use: the least of its affinity, its cgroup's quota and Slurm's grant.
int granted_cores();

std::string host_name();

// From here on SIGINT, SIGTERM, SIGUSR1 and SIGHUP only set a flag, so that the program can save
// first, and a write to a closed pipe merely fails.
void catch_stop_signals();
void request_stop();
bool stop_requested();
// Withdraws a stop that Ctrl-C alone asked for, so that a second one can end what follows.
void dismiss_interrupt();

void sleep_for_seconds(double seconds);

}  // namespace shahmat
