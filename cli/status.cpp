#include "training/status/status.h"

#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/rating_text.h"
#include "rundir/workers.h"

namespace shahmat::cli {
namespace {

std::string activity(const Json& role) {
  if (!role.value("alive", true)) return "not running";
  return role["waiting_for"].is_string() ? "waiting for " + role["waiting_for"].get<std::string>()
                                         : "working";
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

std::string match_text(const Json& match) {
  std::string step = concat(" at step ", to_text(match["step"]));
  if (match["games"] == 0) return step;
  return fmt::format("{} ({:.1f}% in {} games, at {} nodes against {})", step,
                     100 * match["score"].get<double>(), to_text(match["games"]),
                     to_text(match["nodes"]), to_text(match["predecessor_nodes"]));
}

void print_ladder(const Json& attempts) {
  const char* label = "ladder";
  for (const Json& attempt : attempts) {
    std::string text =
        concat(attempt["network"].get<std::string>(), ": ", attempt["state"].get<std::string>());
    if (attempt["trial"].is_object())
      text += match_text(attempt[attempt["state"] == "gave way" ? "rematch" : "trial"]);
    if (const Json share = attempt.value("lesson_share", Json()); share.is_number())
      text += fmt::format(", {:.0f}% done", 100 * share.get<double>());
    print_row(std::exchange(label, ""), text);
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

int run_status(const RunFlags& flags) {
  (flags.json ? print_json : print_status)(read_status(RunDirectory(flags.directory)));
  return 0;
}

struct ExcludeFlags : RunFlags {
  std::vector<std::string> workers;
  bool undo = false;
};

int run_exclude(const ExcludeFlags& flags) {
  for (const auto& name : set_excluded(RunDirectory(flags.directory), flags.workers, !flags.undo)) {
    print(concat("Worker ", name,
                 flags.undo ? " counts again, but for the games already passed over."
                            : " ends, and its games are left out from here on."));
  }
  return 0;
}

}  // namespace

void print_status(const Json& state) {
  print_row("run", concat(state["run"].get<std::string>(),
                          state["finished"] ? ", finished after " : ", after ",
                          clock_time(60 * state["minutes"].get<double>())));
  for (const char* name : {"games", "positions", "steps", "nets"})
    print_row(name, to_text(state[name]));
  if (state["network"].is_string()) print_row("network", state["network"]);
  if (state["shape"].is_string()) print_row("shape", state["shape"]);
  print_ladder(state["ladder"]);
  if (state["ratings"].is_object()) {
    print_rating_lines("elo", state["ratings"]);
  } else {
    print_row("elo", "not rated yet");
  }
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

void declare_status(CLI::App& app) {
  const auto [status, status_flags] = add_command(app, "status", "Say how a run is doing",
                                                  run_status, {"status --run runs/default --json"});
  status_flags.declare_json(status);

  const auto [exclude, flags] = add_command(app, "exclude", "Leave workers' games out", run_exclude,
                                            {"exclude --run runs/default 7"});
  flags.declare(exclude);
  exclude.add_option("worker", flags.workers, "As status names them")->required();
  exclude.add_flag("--undo", flags.undo, "Count them again");
}

}  // namespace shahmat::cli
