#include <fmt/format.h>

#include "base/host/process.h"
#include "cli/commands.h"
#include "cli/rating_text.h"
#include "rundir/rating/scale.h"
#include "training/config/rungs.h"
#include "training/run/run_inputs.h"
#include "training/run/run_settings.h"
#include "training/status/status.h"

namespace shahmat::cli {
namespace {

struct TrainFlags {
  void declare(CLI::App& command) {
    run.declare(command);
    declare_settings(command, given.settings);
    declare_init(command, given.init);
    compute.declare(command);
  }

  RunOptions options() const {
    RunOptions all = given;
    all.directory = run.directory;
    all.settings.seed = compute.seed;
    all.compute = compute.choose();
    all.threads = compute.threads;
    all.model = this_program().model;
    all.settings.has_model = static_cast<bool>(all.model);
    all.hurry = hurry_token();
    return all;
  }

  RunOptions given;
  RunFlags run;
  ComputeFlags compute;
  bool defaults = false;
};

std::string validation_text(const RunOutcome::Validation& validation, uint64_t steps) {
  if (steps == 0) return "nothing was learned: the games fill no batch";
  const std::optional<Losses>& losses = validation.losses;
  if (!losses)
    return "no game of the window, so there is no move accuracy: raise window.held_out_share";
  return fmt::format("move accuracy {:.1f}%, loss p {:.3f} v {:.3f}, drawn from {} positions",
                     100 * losses->move_accuracy, losses->policy, losses->value,
                     validation.positions);
}

// How strong the network is, where it is, and how to play it.
int print_outcome(const RunDirectory& directory, const RunOutcome& outcome) {
  if (outcome.ending == RunOutcome::FollowedFirstRank) return 0;
  const LearnerProgress& learned = outcome.progress;
  const bool finished = outcome.ending == RunOutcome::Finished;
  const Json state = read_status(directory);
  print(fmt::format("{} after {}: {} games, {} positions, {} steps.",
                    finished ? "Finished" : "Saved and stopped", clock_time(learned.seconds),
                    std::max<uint64_t>(learned.games, state["games"]),
                    std::max<uint64_t>(learned.positions, state["positions"]), learned.steps));
  if (learned.steps == 0) {
    print(concat("The network has learned nothing ",
                 learned.inherited_positions > 0 ? "more" : "yet",
                 ": too few games have ended for one step."));
  }
  const Json& table = state["ratings"];
  if (table.is_object()) print_rating_lines("Rating:", table);
  if (outcome.validation)
    print_row("Held out:", validation_text(*outcome.validation, learned.steps));

  const std::string run = shell_word(directory.root());
  print_row("Network:", directory.list_networks().at(0).path);
  print_row("Play it:", concat(this_program().launcher, " uci --net ", run,
                               "   (a UCI engine, for any chess GUI)"));
  print_row("", concat(this_program().launcher, " play --run ", run, "   (in a browser)"));
  if (table.is_object()) {
    print_row("Test it:",
              concat(this_program().launcher, " match ", run, " builtin-small,search=plain,nodes=",
                     reference_nodes_near(state["elo"]), " --nodes ", to_text(table["nodes"])));
  } else {
    print_row("Rate it:", concat(this_program().launcher, " rate --run ", run));
  }
  print_row("Go on:", finished ? "the same command with a larger budget" : "the same command");
  return 0;
}

template <auto Work>
int run_learning(const TrainFlags& flags) {
  const RunOptions options = flags.options();
  return print_outcome(RunDirectory(options.directory),
                       Work(options, catch_signals(), {console()}));
}

int show_settings(const TrainFlags& flags) {
  Settings settings;
  if (!flags.defaults) {
    const RunOptions options = flags.options();
    const RunDirectory run(options.directory);
    settings = resolve_settings(run.newest_config(), options.settings, options.compute.has_gpu(),
                                initial_network(options.init, run, note), note);
    check_rungs(settings);
    check_keeps_shape(run, RunConfig(settings).shape);
  }
  print(settings.explained());
  return 0;
}

}  // namespace

void declare_train(CLI::App& app) {
  const auto [training, train_flags] = add_command(
      app, "train", "Play, learn and rate; the same command resumes", run_learning<train>,
      {"train --minutes 10", "train --run runs/wide --set network.width=512 --positions 1e8",
       "train --run runs/on --init runs/human --minutes 60"});
  train_flags.declare(training);

  const auto [learning, learn_flags] = add_command(
      app, "learn", "Learn from a run's workers, or from existing games", run_learning<learn>,
      {"learn --run runs/default", "learn --run runs/human --data games"});
  learn_flags.declare(learning);
  learning.add_option("--data", learn_flags.given.data,
                      "Shards, directories of them, or none; default: as before");
  learning.add_option("--teacher", learn_flags.given.teacher,
                      "A network whose outputs are blended into the games' targets, or none");

  const auto [showing, show_flags] =
      add_command(app, "settings", "Print the settings that train would use, and their sources",
                  show_settings, {"settings --run runs/new --config h100", "settings --defaults"});
  show_flags.declare(showing);
  CLI::Option* defaults =
      showing.add_flag("--defaults", show_flags.defaults, "Print the defaults instead");
  for (const char* other :
       {"--run", "--config", "--set", "--minutes", "--positions", "--init", "--seed"})
    defaults->excludes(other);
}

}  // namespace shahmat::cli
