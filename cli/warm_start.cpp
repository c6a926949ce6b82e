#include "cli/warm_start.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/system.h"
#include "cli/networks/open_network.h"
#include "records/file/shard.h"

namespace shahmat::cli {
namespace {

// What is left of a short budget is for self-play.
constexpr double kMostShareOfBudget = 0.5;

Flags stage_flags(const LearningRun& run, const RunDirectory& stage, double minutes) {
  const WarmStartOptions& options = run.config.warm_start;
  const double allowed = kMostShareOfBudget * run.config.budget.minutes;
  const double wanted = options.sparse_minutes + options.learn_minutes;
  Flags flags;
  flags.run = stage.root();
  flags.minutes = allowed > 0 ? minutes * std::min(1.0, allowed / wanted) : minutes;
  flags.seed = run.config.seed;
  flags.threads = run.threads;
  return flags;
}

void announce(LearningRun& run, const Flags& stage, std::string_view what) {
  run.console.note(
      concat("warm start: ", what, " for ", clock_time(60 * stage.minutes.value_or(0))));
  run.claim->heartbeat().update({{"waiting_for", "its warm start in " + stage.run}});
}

Checkpoint last_checkpoint(const RunDirectory& stage, const Notify& notify) {
  std::optional<Checkpoint> checkpoint = load_newest_checkpoint(stage, notify);
  if (!checkpoint) throw Error(stage.root().string(), " has no checkpoint");
  return std::move(*checkpoint);
}

// Early games teach little. Shards grow with a run, so the half is taken by size.
std::vector<std::string> newer_half_of_games(const RunDirectory& stage) {
  const std::vector<fs::path> shards = find_shards(stage.games());
  uint64_t total = 0;
  for (const fs::path& shard : shards) total += size_or_zero(shard);
  std::vector<std::string> newer;
  uint64_t before = 0;
  for (const fs::path& shard : shards) {
    before += size_or_zero(shard);
    if (2 * before > total) newer.push_back(shard);
  }
  if (newer.empty()) throw InputError("the warm start was too short to finish a game");
  return newer;
}

}  // namespace

std::optional<Checkpoint> warm_start(LearningRun& run) {
  const WarmStartOptions& options = run.config.warm_start;
  const RunDirectory sparse(run.directory.warm_start() / "sparse");
  const RunDirectory deep(run.directory.warm_start() / "deep");

  if (!deep.exists()) {
    Flags flags = stage_flags(run, sparse, options.sparse_minutes);
    flags.assignments = {
        fmt::format("run.disk_gb={}", static_cast<double>(run.config.learner.disk_bytes) / 1e9)};
    if (!sparse.exists()) flags.config = "sparse";
    announce(run, flags, "a sparse network learns from zero");
    LearningRun stage(flags, RunInputs::Games::OwnSelfplay, run.compute);
    play_and_learn(stage);
    if (stop_requested()) return std::nullopt;
  }

  {
    Flags flags = stage_flags(run, deep, options.learn_minutes);
    flags.config = run.directory.newest_config();
    flags.teacher = sparse.root();
    flags.assignments = {"warm_start.sparse_minutes=0", "warm_start.learn_minutes=0",
                         fmt::format("learner.reuse={}", options.reuse),
                         fmt::format("learner.learning_rate={}", options.learning_rate)};
    announce(run, flags, "the run's network learns from those games");
    flags.paths = newer_half_of_games(sparse);
    LearningRun stage(flags, RunInputs::Games::AsGivenOrStored, run.compute);
    learn_from(stage);
    if (stop_requested()) return std::nullopt;
  }

  const Notify notify = run.console.notifier();
  const Checkpoint played = last_checkpoint(sparse, notify);
  Checkpoint first = first_checkpoint(open_network(deep.root(), notify), run.config.seed);
  first.progress.seconds = played.progress.seconds + last_checkpoint(deep, notify).progress.seconds;
  // On an empty window, the first few games would be learned by heart.
  for (const std::string& shard : played.window)
    first.window.push_back((sparse.root() / shard).lexically_relative(run.directory.root()));
  return first;
}

}  // namespace shahmat::cli
