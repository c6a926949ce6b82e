#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace shahmat::gpu_check {

// This program again, with this one's output. It is killed with this object, or with this process.
class Child {
 public:
  explicit Child(std::vector<std::string> arguments);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  struct End {
    int status = -1;     // if it exited
    std::string mishap;  // if it did not
  };
  End wait(double seconds);

  // For the child to call. Returns the arguments that its parent gave it.
  static std::vector<std::string> end_with_parent(std::vector<std::string> arguments);

 private:
  pid_t process_;
};

}  // namespace shahmat::gpu_check
