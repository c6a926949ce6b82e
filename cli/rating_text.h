#pragma once

#include "base/report/json.h"

// In words, from the table that `rate --json` prints.
namespace shahmat::cli {

// The newest network's rating with its step and reference, how strong that is, and its gain over
// the network that it went on from. Each is a line.
std::vector<std::string> rating_lines(const Json& table);

void print_rating_lines(const char* label, const Json& table);
void print_curves(const Json& comparison);
void print_rating_table(const Json& table);

}  // namespace shahmat::cli
