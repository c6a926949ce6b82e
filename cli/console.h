#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "base/files.h"
#include "base/process.h"
#include "base/stopwatch.h"
#include "base/text.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace shahmat::cli {

// Standard error: notes, and below them a progress line that is live on a terminal and printed
// now and then elsewhere. Both go to the log file too, if there is one. Safe on any thread.
class Console {
 public:
  Console();
  ~Console();

  void log_to(const fs::path& file);
  void note(const std::string& text);
  // To the log file alone.
  void log(const std::string& text);
  void progress(const std::string& line);
  void end_progress();
  Notify notifier();

 private:
  std::mutex mutex_;
  bool is_terminal_;
  bool line_is_showing_ = false;
  Stopwatch since_plain_line_;
  std::shared_ptr<spdlog::logger> log_;
};

// 950, 12.3k, 4.56M
std::string short_count(double count);
// [####      ]
std::string progress_bar(double share);
// 9:05, 1:02:03
std::string clock_time(double seconds);
// How the user starts this program.
std::string launcher();

}  // namespace shahmat::cli
