#include <fmt/format.h>

#include "base/system.h"
#include "cli/run_setup.h"
#include "nn/file/network_file.h"

namespace shahmat::cli {
namespace {

// A rank but the first: it takes its settings from that one, and writes nothing.
void follow(const Flags& flags, const Compute& compute, Ranks& ranks, Console& console) {
  const Ranks::Message first = ranks.listen();
  if (first.empty()) return;
  const Json start = Json::from_cbor(first);
  Settings settings;
  settings.apply_toml(start["settings"].get<std::string>(), "the settings of rank 0");
  const RunConfig config(settings);
  Replica replica(config, TrainerState::starting_from(random_network(config.shape, 0)),
                  start["random_state"], hardware_for(config, compute, flags.threads, &ranks),
                  console.notifier());
  if (const std::string teacher = start["teacher"]; !teacher.empty()) {
    replica.window().use_teacher(
        playing_evaluators(read_network(RunDirectory(flags.run).sources() / teacher), compute, 1,
                           console.notifier())());
  }
  replica.follow(flags.run);
}

std::string validation_text(Learner& learner) {
  if (learner.progress().steps == 0) return "nothing was learned: the games fill no batch";
  const std::optional<Losses> losses = learner.validate();
  if (!losses) return "no game, so there is no move accuracy: raise window.held_out_share";
  return fmt::format("move accuracy {:.1f}%, loss p {:.3f} v {:.3f}, drawn from {} positions",
                     100 * losses->move_accuracy, losses->policy, losses->value,
                     learner.held_out_positions());
}

void learn_as_a_rank(Flags flags, const Placement& place) {
  const RunDirectory directory(flags.run);
  directory.check_usable();
  Console console;
  Compute compute = choose_compute(flags, console);
  compute.devices = {compute.devices[place.local_rank % compute.devices.size()]};
  if (!flags.threads_given) flags.threads = std::max(1, flags.threads / place.sharing_cores);
  const RunConfig own(resolve_settings(flags, directory.newest_config(), compute.devices[0]));

  catch_stop_signals();
  Ranks ranks(place, compute.devices[0], own.learner.lost_rank_seconds);
  if (place.rank > 0) {
    follow(flags, compute, ranks, console);
    return;
  }
  LearningRun run(flags, RunInputs::Games::AsGivenOrStored, compute);
  learn_from(run, &ranks);
  run.conclude();
}

}  // namespace

void learn_from(LearningRun& run, Ranks* ranks) {
  const auto feed = run.inputs.open_feed(run.config.seed, run.config.budget.is_set());
  const auto learner = run.start_learner(*feed, run.threads, ranks);
  if (!learner) return;
  for (Stopwatch since_line; !stop_requested() && !learner->finished();) {
    const bool waiting = !learner->advance();
    if (waiting) sleep_for_seconds(0.02);
    if (since_line.lap(0.25)) {
      run.console.progress(fmt::format("{} | step {} | {}{}", run.time_text(*learner),
                                       learner->progress().steps, loss_text(*learner),
                                       waiting ? " | waiting for games" : ""));
    }
  }
  learner->save();
  run.note_outcome(*learner,
                   !run.inputs.has_data() || stop_requested() ? "" : validation_text(*learner));
}

int learn(const Flags& flags) {
  const Placement place = placement_from_environment(RunDirectory(flags.run).learners());
  if (place.size > 1) {
    learn_as_a_rank(flags, place);
    return 0;
  }
  LearningRun run(flags, RunInputs::Games::AsGivenOrStored);
  learn_from(run);
  run.conclude();
  return 0;
}

}  // namespace shahmat::cli
