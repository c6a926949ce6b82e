#include "cli/console.h"

#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "base/system.h"

namespace shahmat::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
constexpr double kPlainLineSeconds = 10;

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

Console::Console() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { end_progress(); }

void Console::log_to(const fs::path& file) {
  append_to_file(file, "");  // for its clearer errors
  const std::scoped_lock lock(mutex_);
  log_ = std::make_shared<spdlog::logger>(
      "shahmat", std::make_shared<spdlog::sinks::basic_file_sink_st>(file));
  log_->set_pattern("%Y-%m-%d %H:%M:%S %v");
  log_->flush_on(spdlog::level::info);
}

void Console::note(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  std::cerr << concat(std::exchange(line_is_showing_, false) ? kEraseLine : "", text, '\n');
  if (log_) log_->info(text);
}

void Console::log(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (log_) log_->info(text);
}

void Console::progress(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (is_terminal_) std::cerr << concat(kEraseLine, line.substr(0, terminal_width() - 1));
  line_is_showing_ = is_terminal_;
  if (!since_plain_line_.lap(kPlainLineSeconds)) return;
  // Whoever read the pipe has gone, as after `| head`.
  std::cerr.clear();
  if (!is_terminal_ && !(std::cerr << line + '\n') && errno == EPIPE) request_stop();
  if (log_) log_->info(line);
}

void Console::end_progress() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(line_is_showing_, false)) std::cerr << kEraseLine;
}

Notify Console::notifier() {
  return [this](const std::string& text) { note(text); };
}

std::string short_count(double count) {
  if (count >= 1e9) return fmt::format("{:.2f}G", count / 1e9);
  if (count >= 1e6) return fmt::format("{:.2f}M", count / 1e6);
  return count >= 1e4 ? fmt::format("{:.1f}k", count / 1e3) : fmt::format("{:.0f}", count);
}

std::string progress_bar(double share) {
  constexpr size_t kWidth = 12;
  const auto filled = static_cast<size_t>(std::clamp(share, 0.0, 1.0) * kWidth);
  return concat('[', std::string(filled, '#'), std::string(kWidth - filled, ' '), ']');
}

std::string clock_time(double seconds) {
  const auto whole = static_cast<int64_t>(std::clamp(seconds, 0.0, 1e12));
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string launcher() {
  const char* script = std::getenv("SHAHMAT_LAUNCHER");
  return shell_word(script != nullptr ? script : program_invocation_name);
}

}  // namespace shahmat::cli
