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
namespace {

constexpr const char* kParentFlag = "--child-of";

}  // namespace

Child::Child(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {fs::read_symlink("/proc/self/exe"), kParentFlag, concat(getpid())});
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

std::vector<std::string> Child::end_with_parent(std::vector<std::string> arguments) {
  if (arguments.size() < 2 || arguments[0] != kParentFlag) return arguments;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent may have ended while LibTorch was being loaded.
  if (arguments[1] != concat(getppid())) kill(getpid(), SIGKILL);
  return {arguments.begin() + 2, arguments.end()};
}

}  // namespace shahmat::gpu_check
