#pragma once

#include "base/files.h"
#include "training/run/run.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's
class App;
}

namespace shahmat::cli {

// What differs between `shahmat` and `python -m shahmat`.
struct Program {
  std::string name;
  std::string launcher;              // how the user starts it, as words for a shell
  std::function<fs::path()> file{};  // that does the same, for a cluster's jobs
  std::function<void(CLI::App&)> declare_more{};
  ModelMaker model{};  // that the user has named
};

// Returns the exit status. The first word is the program's own name.
int run_command_line(const Program& program, std::vector<char*> words);
const Program& this_program();

}  // namespace shahmat::cli
