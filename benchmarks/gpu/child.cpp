#include "benchmarks/gpu/child.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "base/files.h"
#include "base/process.h"
#include "base/stopwatch.h"
#include "base/system.h"
#include "base/text.h"

namespace shahmat::gpu_check {

Child::Child(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), fs::read_symlink("/proc/self/exe"));
  process_ = start_program(std::move(arguments), {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
}

// Not waited for: a process that hangs in the driver may take long to die.
Child::~Child() {
  if (process_ > 0) kill(process_, SIGKILL);
}

Child::End Child::wait(double seconds) {
  int status = 0;
  for (const Stopwatch waited; waitpid(process_, &status, WNOHANG) == 0; sleep_for_seconds(0.01)) {
    if (waited.seconds() > seconds) return {-1, concat("it was stopped after ", seconds, " s")};
  }
  process_ = 0;
  if (WIFEXITED(status)) return {WEXITSTATUS(status), ""};
  return {-1, concat("it crashed: ", strsignal(WTERMSIG(status)))};
}

void Child::end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

}  // namespace shahmat::gpu_check
