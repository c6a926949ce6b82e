#include "base/host/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "base/error.h"
#include "base/files.h"
#include "base/host/system.h"
#include "base/stopwatch.h"

namespace shahmat {
namespace {

constexpr uint64_t kMostOutput = 256 << 20;

// Unlike a pipe, it never fills up.
Descriptor memory_file(std::string_view content) {
  Descriptor file(::memfd_create("stream", MFD_CLOEXEC));
  if (!file || ::pwrite(file.get(), content.data(), content.size(), 0) != std::ssize(content))
    throw Error("cannot start a program: ", describe_errno());
  return file;
}

std::string content_of(const Descriptor& file) {
  return read_file(concat("/proc/self/fd/", file.get()), kMostOutput);
}

}  // namespace

std::string find_program(const std::string& name) {
  const auto runnable = [](const fs::path& path) {
    return ::access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path);
  };
  if (name.find('/') != std::string::npos) return runnable(name) ? name : "";
  const std::string directories = environment_variable("PATH") + ":/usr/games";
  for (const std::string_view directory : split(directories, ':')) {
    if (!directory.empty() && runnable(fs::path(directory) / name))
      return fs::path(directory) / name;
  }
  return "";
}

pid_t start_program(std::vector<std::string> arguments, const Streams& streams) {
  const std::string program = find_program(arguments.at(0));
  if (program.empty()) throw InputError("there is no program ", in_quotes(arguments[0]));
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& argument) { return argument.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, streams.input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, streams.output, STDOUT_FILENO);
  if (streams.errors != STDERR_FILENO)
    posix_spawn_file_actions_adddup2(&actions, streams.errors, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t pid = 0;
  const int code =
      posix_spawn(&pid, program.c_str(), &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw InputError("cannot start ", program, ": ", describe_errno(code));
  return pid;
}

// Not waited for without a limit: a process that hangs in a driver may take long to die.
Process::~Process() {
  if (wait(0)) return;
  ::kill(-id_, SIGKILL);
  wait(1);
}

std::optional<int> Process::wait(double seconds) {
  for (const Stopwatch waited; !status_; sleep_for_seconds(0.005)) {
    if (int status = 0; ::waitpid(id_, &status, WNOHANG) != 0) return status_ = status;
    if (waited.seconds() >= seconds) break;
  }
  return status_;
}

ProgramResult run_program(const std::vector<std::string>& arguments, std::string_view input) {
  const Descriptor given = memory_file(input);
  const Descriptor output = memory_file("");
  const Descriptor errors = memory_file("");
  const pid_t pid = start_program(arguments, {given.get(), output.get(), errors.get()});
  int status = -1;
  while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, content_of(output), content_of(errors)};
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("/._-:,=").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return concat("'", join(split(text, '\''), "'\\''"), "'");
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string boot_id() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id;
}

}  // namespace shahmat
