#include "training/run/warm_start.h"

#include <algorithm>

#include "base/error.h"
#include "base/report/figures.h"
#include "nn/sources/open_network.h"
#include "records/file/shard.h"
#include "training/run/learning_run.h"

namespace shahmat {
namespace {

// What is left of a short budget is for self-play.
constexpr double kMostShareOfBudget = 0.5;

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

std::optional<Checkpoint> warm_start(const RunOptions& run, const RunConfig& config,
                                     Heartbeat& heartbeat, const std::stop_token& stop,
                                     const Observer& observer) {
  const WarmStartOptions& warm = config.warm_start;
  const RunDirectory directory(run.directory);
  const RunDirectory sparse(directory.warm_start() / "sparse");
  const RunDirectory deep(directory.warm_start() / "deep");
  const auto begin_stage = [&](const RunDirectory& stage, double minutes, std::string_view what) {
    const double allowed = kMostShareOfBudget * config.budget.minutes;
    if (allowed > 0) minutes *= std::min(1.0, allowed / (warm.sparse_minutes + warm.learn_minutes));
    observer.note(concat("warm start: ", what, " for ", clock_time(60 * minutes)));
    heartbeat.update({{"waiting_for", "its warm start in " + stage.root().string()}});
    return RunOptions{.directory = stage.root(),
                      .settings = {.minutes = minutes, .seed = config.seed},
                      .compute = run.compute,
                      .threads = run.threads};
  };
  const std::string source = "the warm start";
  const auto& base_of = config.shape.family->base_of;
  const std::optional<Architecture> base = base_of ? base_of(config.shape) : std::nullopt;

  if (!deep.exists()) {
    RunOptions stage =
        begin_stage(sparse, warm.sparse_minutes, "a sparse network learns from zero");
    if (!sparse.exists()) stage.settings.config.emplace("sparse");
    stage.settings.assignments = {{"run.disk_gb", config.learner.disk_gb, source}};
    for (const auto& [name, value] : base ? base->settings : Architecture::Values())
      stage.settings.assignments.push_back({"network." + name, int64_t{value}, source});
    LearningRun(stage, RunInputs::Games::OwnSelfplay, stop, {observer}).play_and_learn();
    if (stop.stop_requested()) return std::nullopt;
  }

  RunOptions stage =
      begin_stage(deep, warm.learn_minutes, "the run's network learns from those games");
  const auto stored = directory.newest_config();
  if (!stored)
    throw Error("the settings of ", run.directory.string(), " were deleted while in use");
  stage.settings.config.emplace(*stored);
  stage.settings.assignments = {{"warm_start.sparse_minutes", 0.0, source},
                                {"warm_start.learn_minutes", 0.0, source},
                                {"learner.reuse", warm.reuse, source},
                                {"learner.learning_rate", warm.learning_rate, source}};
  if (!base) stage.teacher = sparse.root();
  if (base && deep.list_checkpoints().empty()) stage.init = sparse.root();
  stage.data = newer_half_of_games(sparse);
  LearningRun(stage, RunInputs::Games::AsGivenOrStored, stop, {observer}).learn();
  if (stop.stop_requested()) return std::nullopt;

  const Notify& notify = observer.note;
  const Checkpoint played = last_checkpoint(sparse, notify);
  Checkpoint first = first_checkpoint(open_network(deep.root(), notify), config.seed);
  first.progress.seconds = played.progress.seconds + last_checkpoint(deep, notify).progress.seconds;
  // On an empty window, the first few games would be learned by heart.
  for (const std::string& shard : played.window)
    first.window.push_back((sparse.root() / shard).lexically_relative(run.directory));
  return first;
}

}  // namespace shahmat
