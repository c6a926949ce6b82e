#pragma once

#include "rundir/heartbeat.h"

// In words, from the table that `rate --json` prints.
namespace shahmat::cli {

// "-12 (-60 to +35)", or "+900 (above +650)".
std::string elo_text(const Json& row);

// The newest network's rating with its step and reference, how strong that is, and its gain over
// the network that it went on from. Each is a line.
std::vector<std::string> rating_lines(const Json& table);

void print_rating_table(const Json& table);

}  // namespace shahmat::cli
