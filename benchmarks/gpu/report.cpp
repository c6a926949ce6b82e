#include "benchmarks/gpu/report.h"

#include <cmath>
#include <iomanip>
#include <iostream>
#include <utility>

#include "base/text.h"

namespace shahmat::gpu_check {
namespace {

constexpr std::string_view kFailed = "FAILED";

std::string_view word_for(bool holds) { return holds ? "ok" : kFailed; }

}  // namespace

void Report::begin_table(const Cells& titles) {
  if (std::exchange(has_table_, true)) std::cout << '\n';
  row(titles);
  row(Cells(titles.size(), "---"));
}

void Report::row(const Cells& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) line += concat(' ', cell, " |");
  std::cout << line << '\n' << std::flush;
}

void Report::verdict(std::string_view check, std::string_view seen, std::string_view bar,
                     std::string_view word) {
  if (!has_table_) begin_table({"Check", "Seen", "Bar", ""});
  row({concat(check), concat(seen), concat(bar), concat(word)});
  passed_ = passed_ && word != kFailed;
}

void Report::at_most(std::string_view check, double value, double bar) {
  verdict(check, figure(value), "at most " + figure(bar), word_for(value <= bar));
}

void Report::at_least(std::string_view check, double value, double bar) {
  verdict(check, figure(value), "at least " + figure(bar), word_for(value >= bar));
}

void Report::holds(std::string_view check, bool holds, std::string_view seen) {
  verdict(check, seen, "", word_for(holds));
}

void Report::skipped(std::string_view check, std::string_view reason) {
  verdict(check, reason, "", "skipped");
}

void Report::attempt(std::string_view name, const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    holds(name, false, split(error.what(), '\n')[0]);
  }
}

std::string figure(double value) {
  return value >= 1000 ? concat(std::llround(value)) : concat(std::setprecision(3), value);
}

}  // namespace shahmat::gpu_check
