#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "base/host/process.h"

namespace shahmat {

// Another program, spoken to in lines. No shell is involved.
class ChildProcess {
 public:
  // Throws InputError if the program cannot be started.
  explicit ChildProcess(std::vector<std::string> arguments);
  // Gives it a moment to end by itself, then kills it.
  ~ChildProcess();

  // A write to a program that has ended is lost; the next read says so.
  void write_line(const std::string& line);
  // Throws Forfeit if the program ends, or has no whole line in time.
  std::string read_line(double seconds);

 private:
  Descriptor socket_;
  Process process_;
  std::string unread_;
};

}  // namespace shahmat
