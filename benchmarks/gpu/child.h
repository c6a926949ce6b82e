#pragma once

#include <string>
#include <vector>

#include "base/host/process.h"

namespace shahmat::gpu_check {

// This program again, with this one's output. It is killed with this object, or with this process.
class Child {
 public:
  explicit Child(std::vector<std::string> arguments);

  struct End {
    int status = -1;     // if it exited
    std::string mishap;  // if it did not
  };
  End wait(double seconds);

  // For the child to call. Returns the arguments that its parent gave it.
  static std::vector<std::string> end_with_parent(std::vector<std::string> arguments);

  // What starts such a process.
  static std::vector<std::string> command(std::vector<std::string> arguments);
  // Replaces this program with another, which then ends with the parent too.
  [[noreturn]] static void become(std::vector<std::string> command);

 private:
  Process process_;
};

}  // namespace shahmat::gpu_check
