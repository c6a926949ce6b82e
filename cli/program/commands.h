#pragma once

#include "cli/commands.h"

// Those that measure and check this program itself, and that the Python package therefore lacks.
namespace shahmat::cli {

void declare_tools(CLI::App& app);  // perft and bench
void declare_doctor(CLI::App& app);

}  // namespace shahmat::cli
