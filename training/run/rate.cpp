#include "training/run/rate.h"

#include "base/host/system.h"
#include "rundir/learner_claim.h"
#include "training/config/run_config.h"
#include "training/roles/rater.h"

namespace shahmat {
namespace {

constexpr double kPollSeconds = 0.5;

// Returns false if a stop was asked for meanwhile.
bool wait_for_run(const RunDirectory& run, const std::stop_token& stop, const Observer& observer) {
  run.check_usable();
  if (!run.exists()) observer.note("waiting for a learner to begin " + run.root().string());
  for (; !run.exists(); sleep_for_seconds(kPollSeconds)) {
    if (stop.stop_requested()) return false;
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
bool wait_for_news(const RunDirectory& run, const RunState& rated, const std::stop_token& stop,
                   const Observer& observer) {
  for (const PinnedFolder pinned(run.root()); !stop.stop_requested();
       sleep_for_seconds(kPollSeconds)) {
    pinned.confirm();
    if (state_of(run) != rated) return true;
    if (rated.second) break;
    observer.progress("waiting for a new network");
  }
  return false;
}

}  // namespace

TournamentOptions tournament_options(const RunDirectory& run, const RateOptions& options,
                                     const std::stop_token& stop, const Observer& observer) {
  const auto stored = run.newest_config();
  if (!stored) throw InputError("there is no run in ", run.root().string());
  const RunConfig config(Settings::stored_in(*stored));
  const int games = options.games.value_or(config.rating.games);
  const int games_at_once = options.games_at_once.value_or(
      games_rated_at_once(options.compute, config.shape, games, options.threads));
  return {
      .nodes = options.nodes.value_or(config.rating.nodes),
      .games = games,
      .final_games = options.games.value_or(config.rating.final_games()),
      .games_at_once = games_at_once,
      .threads = options.threads,
      .seed = options.seed,
      .evaluators =
          [compute = options.compute, games_at_once, note = observer.note](const Network& network) {
            return playing_evaluators(network, compute, games_at_once, note);
          },
      .observer = observer,
      .stop = stop};
}

Json rate(const RunDirectory& run, const RateOptions& options, const std::stop_token& stop,
          const Observer& observer) {
  if (options.follow && !wait_for_run(run, stop, observer)) return {};
  Tournament tournament(run, tournament_options(run, options, stop, observer));
  std::optional<Heartbeat> heartbeat;
  if (options.follow) heartbeat.emplace(run.rater_heartbeat());
  const auto waits_for = [&](const Json& what) {
    if (heartbeat) heartbeat->update({{"waiting_for", what}});
  };
  Json table;
  RunState rated;
  do {
    rated = state_of(run);
    waits_for({});
    tournament.rate_all(rated.second || !options.follow);
    if (!options.stockfish.empty()) tournament.rate_stockfish(options.stockfish);
    table = tournament.ratings().table(run);
    store_rating_table(run, table);
    waits_for("a new network");
  } while (options.follow && wait_for_news(run, rated, stop, observer));
  if (table["networks"].empty() && !stop.stop_requested())
    throw InputError(run.root().string(), " holds no whole network");
  return table;
}

}  // namespace shahmat
