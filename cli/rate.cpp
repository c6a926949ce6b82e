#include <fmt/format.h>

#include <iostream>

#include "base/process.h"
#include "base/system.h"
#include "cli/compute.h"
#include "rundir/learner_claim.h"
#include "training/config/run_config.h"
#include "training/rating/tournament.h"

namespace shahmat::cli {
namespace {

constexpr double kPollSeconds = 0.5;

std::string stockfish_of(const Flags& flags) {
  if (!flags.stockfish) return find_program("stockfish");
  return *flags.stockfish == "none" ? "" : *flags.stockfish;
}

void print_rating(const std::string& name, const std::string& step, const Json& row) {
  std::cout << fmt::format("{:<32} {:>9} {:>+6.0f}  {:>+6.0f} to {:<+6.0f} {:>6}\n", name, step,
                           row["elo"].get<double>(), row["elo_low"].get<double>(),
                           row["elo_high"].get<double>(), row["games"].get<int>());
}

void print_table(const Json& table) {
  std::cout << fmt::format("{:<32} {:>9} {:>6}  {:^16} {:>6}\n", "player", "step", "Elo",
                           "95% interval", "games");
  for (const Json& row : table["networks"]) print_rating(row["network"], to_text(row["step"]), row);
  for (const Json& row : table["references"]) print_rating(row["name"], "", row);
  std::cout << "The networks search " << table["nodes"] << " nodes a move. ";
  if (table["anchored"]) {
    std::cout << "The scale is anchored: " << table["anchor"].get<std::string>() << " is 0.\n";
  } else {
    std::cout << "The scale is relative: random moves are 0, and it cannot\n"
                 "be compared with another run's. Stockfish would anchor it.\n";
  }
}

fs::path newest_network(const RunDirectory& run) {
  const auto networks = run.list_networks();
  return networks.empty() ? fs::path() : networks.front().path;
}

// Returns false once the run has spent its budget and `rated` is its last network.
bool wait_for_network(const RunDirectory& run, const fs::path& rated, Console& console) {
  for (; !stop_requested(); sleep_for_seconds(kPollSeconds)) {
    const bool finished = is_finished(run, read_learner_state(run));
    if (newest_network(run) != rated) return true;
    if (finished) break;
    console.progress("waiting for a new network");
  }
  return false;
}

}  // namespace

int rate(const Flags& flags) {
  Console console;
  const RunDirectory run(flags.run);
  catch_stop_signals();
  if (flags.follow) {
    run.check_usable();
    if (!run.exists()) console.note("waiting for a learner to begin " + flags.run);
    for (; !run.exists(); sleep_for_seconds(kPollSeconds)) {
      if (stop_requested()) return 0;
    }
  }
  const auto stored = run.newest_config();
  if (!stored) throw InputError("there is no run in ", flags.run);
  Settings settings;
  settings.apply_stored(*stored);
  const RunConfig config(settings);
  const Compute compute = choose_compute(flags, console);
  const int games_at_once = flags.concurrency.value_or(flags.threads);

  Tournament tournament(run, {.nodes = flags.nodes.value_or(config.rating.nodes),
                              .games = flags.games.value_or(config.rating.games),
                              .games_at_once = games_at_once,
                              .seed = static_cast<uint64_t>(flags.seed.value_or(1)),
                              .stockfish = stockfish_of(flags),
                              .evaluators =
                                  [&](const Network& network) {
                                    return playing_evaluators(network, compute, games_at_once,
                                                              console.notifier());
                                  },
                              .notify = console.notifier(),
                              .progress = [&](const auto& line) { console.progress(line); }});
  std::optional<Heartbeat> heartbeat;
  if (flags.follow) heartbeat.emplace(run.rater_heartbeat());
  const auto waits_for = [&](const Json& what) {
    if (heartbeat) heartbeat->update({{"waiting_for", what}});
  };
  Json table;
  fs::path rated;
  do {
    rated = newest_network(run);
    waits_for({});
    tournament.play();
    table = tournament.table();
    if (!table["networks"].empty()) write_atomically(run.rating_table(), to_text(table, 2) + '\n');
    waits_for("a new network");
  } while (flags.follow && wait_for_network(run, rated, console));
  console.end_progress();
  if (table["networks"].empty() && !stop_requested())
    throw InputError(flags.run, " holds no whole network");

  if (flags.json) {
    std::cout << to_text(table, 2) << '\n';
  } else {
    print_table(table);
  }
  return stop_requested() && !flags.follow ? 1 : 0;
}

}  // namespace shahmat::cli
