#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace shahmat::gpu_check {

// Prints Markdown tables a row at a time, and remembers whether a check failed.
class Report {
 public:
  using Cells = std::vector<std::string>;

  // A table of figures.
  void begin_table(const Cells& titles);
  static void row(const Cells& cells);

  // These go into a table of checks.
  void at_most(std::string_view check, double value, double bar);
  void at_least(std::string_view check, double value, double bar);
  void holds(std::string_view check, bool holds, std::string_view seen);
  void skipped(std::string_view check, std::string_view reason);

  // An error becomes a row of the table under way, and does not hide what later rows would show.
  void attempt(std::string_view name, const std::function<void()>& work);
  bool passed() const { return passed_; }

 private:
  void verdict(std::string_view check, std::string_view seen, std::string_view bar,
               std::string_view word);

  bool has_table_ = false;
  bool passed_ = true;
};

// Three significant digits, or the whole number.
std::string figure(double value);

}  // namespace shahmat::gpu_check
