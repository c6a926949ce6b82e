#include <fmt/format.h>

#include "cli/run_setup.h"
#include "training/roles/training_loop.h"

namespace shahmat::cli {

void play_and_learn(LearningRun& run) {
  // On the CPU the learner needs about a fifth of the time of self-play.
  constexpr int kThreadsPerLearnerThread = 5;
  RunFeed feed(run.directory);
  const auto learner = run.start_learner(feed, 1 + (run.threads - 1) / kThreadsPerLearnerThread);
  if (!learner) return;
  TrainingLoop loop(run.directory, run.config, *run.claim, *learner, feed, run.compute, run.threads,
                    run.console.notifier());
  const uint64_t earlier_games = learner->progress().games;
  loop.run([&] {
    const auto [games, positions_per_second, devices, rating] = loop.figures();
    run.console.progress(
        fmt::format("{} | {} games | {} pos/s | {} | Elo {}{}", run.time_text(*learner),
                    short_count(static_cast<double>(earlier_games + games)),
                    short_count(positions_per_second), loss_text(*learner),
                    rating ? fmt::format("{:+.0f} at step {}", rating->elo, rating->step) : "?",
                    device_text(devices)));
  });
  run.note_outcome(*learner);
}

int train(const Flags& flags) {
  LearningRun run(flags, RunInputs::Games::OwnSelfplay);
  play_and_learn(run);
  run.conclude();
  return 0;
}

}  // namespace shahmat::cli
