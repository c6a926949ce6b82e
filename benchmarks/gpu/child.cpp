#include "benchmarks/gpu/child.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace shahmat::gpu_check {
namespace {

constexpr const char* kParentFlag = "--child-of";

}  // namespace

std::vector<std::string> Child::command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   {fs::read_symlink("/proc/self/exe"), kParentFlag, concat(getpid())});
  return arguments;
}

void Child::become(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  ::execv(words[0], words.data());
  throw Error("cannot start ", command[0], ": ", describe_errno());
}

Child::Child(std::vector<std::string> arguments)
    : process_(command(std::move(arguments)), {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {}

Child::End Child::wait(double seconds) {
  const std::optional<int> status = process_.wait(seconds);
  if (!status) return {-1, concat("it was stopped after ", seconds, " s")};
  if (WIFEXITED(*status)) return {WEXITSTATUS(*status), ""};
  return {-1, concat("it crashed: ", strsignal(WTERMSIG(*status)))};
}

std::vector<std::string> Child::end_with_parent(std::vector<std::string> arguments) {
  if (arguments.size() < 2 || arguments[0] != kParentFlag) return arguments;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent may have ended while LibTorch was being loaded.
  if (arguments[1] != concat(getppid())) kill(getpid(), SIGKILL);
  return {arguments.begin() + 2, arguments.end()};
}

}  // namespace shahmat::gpu_check
