#pragma once

#include <string>

namespace shahmat::cli {

// What --help ends with, for a command such as "data import", or "" for the program.
std::string help_examples(const std::string& command);

}  // namespace shahmat::cli
