#include <fmt/format.h>

#include <iostream>

#include "arena/rating/scale.h"
#include "base/system.h"
#include "cli/rating_text.h"
#include "cli/run_setup.h"
#include "rundir/life.h"
#include "rundir/status.h"
#include "training/rating/tournament.h"
#include "training/roles/rater.h"

namespace shahmat::cli {

void LearningRun::rate_final_network(const LearnerProgress& progress) {
  // Any other stop comes from a scheduler or a full disk, and cannot wait.
  const bool was_stopped = stop_requested();
  dismiss_interrupt();
  const bool has_own_rater =
      Sighting(directory.rater_heartbeat(), FileClock(directory.root())).shows_life();
  if (stop_requested() || config.rating.time_share == 0 || has_own_rater ||
      (progress.steps == 0 && progress.inherited_positions == 0)) {
    return;
  }
  if (was_stopped) console.note("Saved. Rating the network; Ctrl-C again skips that");
  claim->heartbeat().update({{"rater_waiting_for", Json()}});

  const int games = config.rating.final_games();
  const int at_once = games_rated_at_once(compute, config.shape, games / 2, threads);
  Tournament tournament(directory, {.nodes = static_cast<uint64_t>(config.rating.nodes),
                                    .games = config.rating.games,
                                    .final_games = games,
                                    .games_at_once = at_once,
                                    .seed = config.seed,
                                    .evaluators =
                                        [&](const Network& network) {
                                          return playing_evaluators(network,
                                                                    compute.first_device_alone(),
                                                                    at_once, console.notifier());
                                        },
                                    .notify = console.notifier(),
                                    .progress = [&](const auto& line) { console.progress(line); }});
  tournament.rate_final(extended_from_);
  const Ratings ratings = tournament.ratings();
  store_rating_table(directory, ratings.table(directory));
  if (const auto rating = ratings.newest(); rating && rating->step == progress.steps)
    MetricsWriter(directory, claim->number()).write(progress.steps, {{"rating/elo", rating->elo}});
}

void LearningRun::conclude() {
  if (!outcome_) {
    console.end_progress();
    std::cout << "Saved and stopped in the warm start.\nGo on:     the same command\n";
    return;
  }
  const LearnerProgress& progress = *outcome_;
  console.log(concat(finished_ ? "finished" : "saved and stopped", " at step ", progress.steps));
  rate_final_network(progress);
  console.end_progress();

  const std::string run = shell_word(directory.root());
  const Json state = read_status(directory);
  const auto total = [&](const char* name, uint64_t learned) {
    return std::max(learned, state[name].get<uint64_t>());
  };
  const auto print = [](std::string_view label, const std::string& text) {
    std::cout << fmt::format("{:<10} {}\n", label, text);
  };
  std::cout << fmt::format("{} after {}: {} games, {} positions, {} steps.\n",
                           finished_ ? "Finished" : "Saved and stopped",
                           clock_time(progress.seconds), total("games", progress.games),
                           total("positions", progress.positions), progress.steps);
  if (progress.steps == 0)
    std::cout << "The network has learned nothing "
              << (progress.inherited_positions > 0 ? "more" : "yet")
              << ": too few games have ended for one step.\n";
  const Json& table = state["ratings"];
  if (table.is_object()) {
    const char* label = "Rating:";
    for (const std::string& line : rating_lines(table)) print(std::exchange(label, ""), line);
  }
  if (!validation_.empty()) print("Held out:", validation_);
  print("Network:", directory.list_networks().at(0).path);
  print("Play it:", concat(launcher(), " uci --net ", run, "   (a UCI engine, for any chess GUI)"));
  print("", concat(launcher(), " play --run ", run, "   (in a browser)"));
  if (table.is_object()) {
    print("Test it:", concat(launcher(), " match ", run,
                             " builtin,search=plain,nodes=", builtin_nodes_near(state["elo"]),
                             " --nodes ", to_text(table["nodes"])));
  } else {
    print("Rate it:", concat(launcher(), " rate --run ", run));
  }
  print("Go on:", finished_ ? "the same command with a larger budget" : "the same command");
}

}  // namespace shahmat::cli
