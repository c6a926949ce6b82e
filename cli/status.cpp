#include "rundir/status.h"

#include <fmt/format.h>

#include <iostream>

#include "cli/rating_text.h"
#include "cli/run_setup.h"

namespace shahmat::cli {
namespace {

std::string activity(const Json& role) {
  if (!role.value("alive", true)) return "not running";
  return role["waiting_for"].is_string() ? "waiting for " + role["waiting_for"].get<std::string>()
                                         : "working";
}

void print_row(std::string_view name, const std::string& text) {
  std::cout << fmt::format("{:<10} {}\n", name, text);
}

void print_worker(const Json& worker, const std::string& doing) {
  const auto number = [&](const char* field) {
    return worker[field].is_number() ? worker[field].get<double>() : 0;
  };
  print_row("", fmt::format("{} on {}: {}, {} positions/s, network {} old, seen {:.0f} s ago",
                            worker["name"].get<std::string>(),
                            worker["host"].is_string() ? worker["host"].get<std::string>() : "?",
                            doing, short_count(number("positions_per_second")),
                            clock_time(number("network_age_seconds")), number("silent_seconds")));
  for (const Json& device : worker["devices"]) {
    print_row(
        "", fmt::format(
                "  {}: {} evaluations/s, batches of {} {:.0f}% full, {} retried in fp32; {}",
                device.value("name", "?"), short_count(device.value("evaluations_per_second", 0.0)),
                device.value("batch", 0), 100 * device.value("batch_fill", 0.0),
                device.value("retried_in_fp32", uint64_t{0}), device.value("path", "?")));
  }
}

// Last, where a thousand workers do not push them off the screen.
void print_warnings(const Json& state) {
  for (const char* group : {"workers", "lost_workers"}) {
    for (const Json& worker : state[group]) {
      for (const Json& flag : worker["flags"])
        print_row("warning", concat("worker ", worker["name"].get<std::string>(), ": ",
                                    flag.get<std::string>()));
    }
  }
  if (state["damaged_shards"] != 0)
    print_row("warning", concat(to_text(state["damaged_shards"]), " damaged shards were skipped"));
  if (state["repeated_games"] != 0)
    print_row("warning", concat(to_text(state["repeated_games"]),
                                " games that came twice were learned from once"));
  if (state["skipped_steps"] != 0)
    print_row("warning",
              concat(to_text(state["skipped_steps"]), " steps were not finite, and were skipped"));
  for (const Json& warning : state["warnings"]) print_row("warning", warning);
}

}  // namespace

void print_status(const Json& state) {
  print_row("run", concat(state["run"].get<std::string>(),
                          state["finished"] ? ", finished after " : ", after ",
                          clock_time(60 * state["minutes"].get<double>())));
  for (const char* name : {"games", "positions", "steps", "nets"})
    print_row(name, to_text(state[name]));
  if (state["network"].is_string()) print_row("network", state["network"]);
  const char* label = "elo";
  for (const std::string& line : state["ratings"].is_object()
                                     ? rating_lines(state["ratings"])
                                     : std::vector<std::string>{"not rated yet"})
    print_row(std::exchange(label, ""), line);
  print_row("rates", concat(short_count(state["positions_per_second"]), " positions/s, ",
                            short_count(state["samples_per_second"]), " samples/s"));
  const Json& learner = state["learner"];
  print_row("learner",
            concat(activity(learner),
                   learner["ranks"] > 1 ? concat(", ", to_text(learner["ranks"]), " ranks") : "",
                   learner["holds_workers_back"]
                       ? concat(", behind by ", to_text(learner["unread_shards"]), " shards")
                       : ""));
  print_row("rater", activity(state["rater"]));
  print_row("workers", concat(state["workers"].size(), " alive"));
  for (const Json& worker : state["workers"]) print_worker(worker, activity(worker));
  for (const Json& worker : state["lost_workers"]) print_worker(worker, "silent");
  if (!state["excluded_workers"].empty())
    print_row("excluded", concat(state["excluded_workers"].size(), " workers"));
  print_warnings(state);
}

int status(const Flags& flags) {
  const Json state = read_status(RunDirectory(flags.run));
  if (flags.json) {
    std::cout << to_text(state, 2) << '\n';
  } else {
    print_status(state);
  }
  return 0;
}

}  // namespace shahmat::cli
