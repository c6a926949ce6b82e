#include "cli/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <mutex>

#include "base/stopwatch.h"

namespace shahmat::cli {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
constexpr double kPlainLineSeconds = 10;

std::mutex screen;
bool line_is_showing = false;

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

void note(const std::string& text) {
  const std::scoped_lock lock(screen);
  std::cerr << concat(std::exchange(line_is_showing, false) ? kEraseLine : "", text, '\n');
}

void progress(const std::string& line) {
  static const bool kIsTerminal = isatty(STDERR_FILENO) != 0;
  static Stopwatch since_plain_line;
  const std::scoped_lock lock(screen);
  line_is_showing = kIsTerminal;
  if (kIsTerminal) {
    std::cerr << concat(kEraseLine, line.substr(0, terminal_width() - 1));
  } else if (since_plain_line.lap(kPlainLineSeconds)) {
    // Whoever read the pipe has gone, as after `| head`.
    std::cerr.clear();
    if (!(std::cerr << line + '\n') && errno == EPIPE) kill(getpid(), SIGTERM);
  }
}

void end_progress() {
  const std::scoped_lock lock(screen);
  if (std::exchange(line_is_showing, false)) std::cerr << kEraseLine;
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c != '\n' && std::iscntrl(c) != 0; }, '?');
  return text;
}

void print(const std::string& line) {
  end_progress();
  std::cout << line + '\n' << std::flush;
}

void print_row(std::string_view label, const std::string& text, int label_width) {
  print(fmt::format("{:<{}} {}", label, label_width, text));
}

}  // namespace shahmat::cli
