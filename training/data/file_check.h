#pragma once

#include "base/report/observer.h"

namespace shahmat {

struct FileCheck {
  uint64_t files = 0, games = 0, positions = 0, shard_bytes = 0, duplicate_games = 0;
  std::vector<std::string> damage;
};

// Replays every game, and reads a run's networks, checkpoints, settings and ratings. Throws
// InputError for a path that holds none of them.
FileCheck check_files(const std::vector<std::string>& paths, const Observer& observer = {});

}  // namespace shahmat
