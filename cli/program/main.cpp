#include "base/host/process.h"
#include "cli/program/commands.h"
#include "training/libtorch/libtorch_backend.h"

namespace shahmat {

const Backend& backend() { return libtorch_backend(); }
const TrainingBackend& training_backend() { return libtorch_training_backend(); }

}  // namespace shahmat

int main(int argc, char** argv) {
  using namespace shahmat;
  const char* script = std::getenv("SHAHMAT_LAUNCHER");
  return cli::run_command_line(
      {.name = "shahmat",
       .launcher = shell_word(script != nullptr ? script : program_invocation_name),
       .file = [] { return fs::read_symlink("/proc/self/exe"); },
       .declare_more =
           [](CLI::App& app) {
             cli::declare_tools(app);
             cli::declare_doctor(app);
           }},
      {argv, argv + argc});
}
