#include <iostream>

#include "arena/uci_player.h"
#include "base/process.h"
#include "base/system.h"
#include "cli/compute.h"
#include "cli/rating_text.h"
#include "rundir/learner_claim.h"
#include "training/config/run_config.h"
#include "training/rating/tournament.h"
#include "training/roles/rater.h"

namespace shahmat::cli {
namespace {

constexpr double kPollSeconds = 0.5;

std::string stockfish_of(const Flags& flags) {
  if (!flags.stockfish) return find_program("stockfish");
  return *flags.stockfish == "none" ? "" : *flags.stockfish;
}

// Returns false if a stop was asked for meanwhile.
bool wait_for_run(const RunDirectory& run, Console& console) {
  run.check_usable();
  if (!run.exists()) console.note("waiting for a learner to begin " + run.root().string());
  for (; !run.exists(); sleep_for_seconds(kPollSeconds)) {
    if (stop_requested()) return false;
  }
  return true;
}

// The newest network, and whether the run has ended with it.
using RunState = std::pair<fs::path, bool>;

RunState state_of(const RunDirectory& run) {
  const bool finished = is_finished(run, read_learner_state(run));
  const auto networks = run.list_networks();
  return {networks.empty() ? fs::path() : networks.front().path, finished};
}

// Returns false once the run has spent its budget and its last network has been rated.
bool wait_for_news(const RunDirectory& run, const RunState& rated, Console& console) {
  for (const PinnedFolder pinned(run.root()); !stop_requested(); sleep_for_seconds(kPollSeconds)) {
    pinned.confirm();
    if (state_of(run) != rated) return true;
    if (rated.second) break;
    console.progress("waiting for a new network");
  }
  return false;
}

}  // namespace

int rate(const Flags& flags) {
  if (!flags.players.empty()) return measure_references(flags, stockfish_of(flags));
  Console console;
  const RunDirectory run(flags.run);
  catch_stop_signals();
  if (flags.follow && !wait_for_run(run, console)) return 0;
  const auto stored = run.newest_config();
  if (!stored) throw InputError("there is no run in ", flags.run);
  Settings settings;
  settings.apply_stored(*stored);
  const RunConfig config(settings);
  const Compute compute = choose_compute(flags, console);
  const std::string stockfish = stockfish_of(flags);
  if (flags.stockfish && !stockfish.empty()) uci_engine_name(stockfish);  // refused before any game
  const int games = flags.games.value_or(config.rating.games);
  const int games_at_once = flags.concurrency.value_or(
      games_rated_at_once(compute, config.shape, games / 2 + 1, flags.threads));

  Tournament tournament(run, {.nodes = flags.nodes.value_or(config.rating.nodes),
                              .games = games,
                              .final_games = flags.games.value_or(config.rating.final_games()),
                              .games_at_once = games_at_once,
                              .seed = static_cast<uint64_t>(flags.seed.value_or(1)),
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
  RunState rated;
  do {
    rated = state_of(run);
    waits_for({});
    tournament.rate_all(rated.second || !flags.follow);
    if (!stockfish.empty()) tournament.rate_stockfish(stockfish);
    table = tournament.ratings().table(run);
    store_rating_table(run, table);
    waits_for("a new network");
  } while (flags.follow && wait_for_news(run, rated, console));
  console.end_progress();
  if (table["networks"].empty() && !stop_requested())
    throw InputError(flags.run, " holds no whole network");

  if (flags.json) {
    std::cout << to_text(table, 2) << '\n';
  } else if (!table["networks"].empty()) {
    print_rating_table(table);
    for (const std::string& line : rating_lines(table)) std::cout << line << '\n';
  }
  return stop_requested() && !flags.follow ? 1 : 0;
}

}  // namespace shahmat::cli
