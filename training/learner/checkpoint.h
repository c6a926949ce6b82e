#pragma once

#include <map>
#include <string>

#include "base/text.h"
#include "rundir/disk_cap.h"
#include "training/learner/shard_history.h"
#include "training/trainer/trainer.h"

namespace shahmat {

using Cursors = std::map<std::string, uint64_t>;

struct LearnerProgress {
  uint64_t steps = 0;
  uint64_t games = 0;
  uint64_t positions = 0;
  double credit = 0;  // draws that the positions so far still allow
  double seconds = 0;
  uint64_t published_step = 0;
  uint64_t damaged_shards = 0;
  uint64_t repeated_games = 0;
  bool from_zero = true;
  uint64_t inherited_positions = 0;  // that the first network had learned from
  // Of the full learning rate, in the last step. Missing before the first, and in earlier releases.
  std::optional<double> rate_share{};
  uint64_t warm_positions = 0;  // those of a warm start, which a budget does not count
};

// Everything that a learner needs to go on as if it had not stopped.
struct Checkpoint {
  TrainerState trainer;
  LearnerProgress progress;
  uint64_t random_state = 0;
  std::vector<std::string> window;
  Cursors cursors;
  std::vector<ShardSpan> on_disk{};
  std::vector<ShardHistory::Entry> history{};
};

std::string encode_checkpoint(const Checkpoint& checkpoint);
// Throws InputError for a damaged file.
Checkpoint read_checkpoint(const fs::path& path);

// The newest whole one; damaged ones are reported. Nothing for a run that has not begun. Throws
// Error for one that has begun and has none.
std::optional<Checkpoint> load_newest_checkpoint(const RunDirectory& run, const Notify& notify);

}  // namespace shahmat
