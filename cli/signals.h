#pragma once

#include <stop_token>

namespace shahmat::cli {

// From here on SIGINT, SIGTERM, SIGUSR1 and SIGHUP only request the stop that is returned, so that
// the program can save first, and a write to a closed pipe merely fails.
std::stop_token catch_signals();
std::stop_token stop_token();
// Requested with the stop, but for a first Ctrl-C: any other comes from a scheduler that will not
// wait.
std::stop_token hurry_token();
// A signal reaches the tokens a moment later, or by the time this returns.
void heed_signals();

}  // namespace shahmat::cli
