#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

// Other programs. No shell is ever involved.
namespace shahmat {

// A program's path, looked up in PATH and then where Debian puts games. Empty if there is none.
std::string find_program(const std::string& name);

struct Streams {
  int input, output, errors;
};

// In a process group of its own, which Ctrl-C does not reach. Throws InputError if the program
// cannot be started.
pid_t start_program(std::vector<std::string> arguments, const Streams& streams);

// A program that ends with this object at the latest, and its process group with it.
class Process {
 public:
  Process(std::vector<std::string> arguments, const Streams& streams)
      : id_(start_program(std::move(arguments), streams)) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Its status as waitpid gives it, or nothing if it is still running after that long.
  std::optional<int> wait(double seconds);

 private:
  pid_t id_;
  std::optional<int> status_;
};

struct ProgramResult {
  bool succeeded;
  std::string output, errors;
};

ProgramResult run_program(const std::vector<std::string>& arguments, std::string_view input = "");

// An argument as a shell would need it.
std::string shell_word(const std::string& text);

// Empty if it is not set.
std::string environment_variable(const char* name);

// Equal for the processes of one host, until it starts again.
std::string boot_id();

}  // namespace shahmat
