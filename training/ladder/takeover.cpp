#include "training/ladder/takeover.h"

#include <ranges>

#include "base/error.h"
#include "base/host/writing.h"

namespace shahmat {
namespace {

void transplant(Checkpoint donor, const RunConfig& own, Checkpoint& run) {
  LearnerProgress& progress = run.progress;
  // The moments carry on, and the steps that were skipped stay counted.
  donor.trainer.updates = std::max<uint64_t>(run.trainer.updates, 1);
  // Another family's rate climbs from where its lesson ended.
  if (donor.trainer.shape.family != run.trainer.shape.family)
    progress.rate_share = donor.progress.rate_share.value_or(own.schedule.final_rate_share);
  progress.from_zero = progress.from_zero && donor.progress.from_zero;
  progress.published_step = 0;
  run.trainer = std::move(donor.trainer);
}

}  // namespace

void follow_verdicts(const RunDirectory& run, const RunConfig& own, Checkpoint& checkpoint,
                     const Notify& notify) {
  const std::string present = describe(checkpoint.trainer.shape);
  const std::vector<Attempt> attempts = Attempt::all_of(run);
  const auto newest_first = attempts | std::views::reverse;
  const auto last = std::ranges::find_if(newest_first, &Attempt::took_over);
  if (last == newest_first.end()) return;
  if (last->gave_way()) {
    if (present == last->network)
      transplant(read_checkpoint(last->predecessor_checkpoint(run)), own, checkpoint);
    return;
  }
  if (present != last->predecessor) return;
  std::optional<Checkpoint> successor = load_newest_checkpoint(last->folder(run), notify);
  if (!successor)
    throw Error(last->folder(run).root().string(), " has won its match, but has been deleted");
  write_atomically(last->predecessor_checkpoint(run), encode_checkpoint(checkpoint));
  transplant(std::move(*successor), own, checkpoint);
  if (last->rung.empty()) checkpoint.progress.warm_positions = checkpoint.progress.positions;
}

std::optional<Checkpoint> adopt_warm_start(const RunDirectory& run, const Notify& notify) {
  const RunDirectory sparse(run.warm_start() / "sparse"), deep(run.warm_start() / "deep");
  std::optional<Checkpoint> checkpoint = load_newest_checkpoint(sparse, notify);
  if (!checkpoint) return std::nullopt;
  const fs::path prefix = sparse.root().lexically_relative(run.root());
  for (std::string& shard : checkpoint->window) shard = prefix / shard;
  checkpoint->history.clear();
  checkpoint->cursors.clear();
  checkpoint->on_disk.clear();
  if (const auto taught = load_newest_checkpoint(deep, notify)) {
    const Attempt attempt{1, "", describe(taught->trainer.shape),
                          describe(checkpoint->trainer.shape)};
    fs::create_directories(run.ladder());
    fs::copy(deep.root(), attempt.folder(run).root(),
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    attempt.store(run);
    checkpoint->progress.seconds += taught->progress.seconds;
  }
  return checkpoint;
}

}  // namespace shahmat
