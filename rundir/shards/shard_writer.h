#pragma once

#include <mutex>
#include <vector>

#include "base/files.h"
#include "base/host/pinned_folder.h"
#include "base/stopwatch.h"
#include "records/game/game_record.h"

namespace shahmat {

// The longest that a finished game waits to be published.
constexpr double kShardSeconds = 20;

// Gathers one worker's games from all its threads, and publishes them as shards. Shards grow with
// the run: early games reach the learner at once, and a long run has few files.
class ShardWriter {
 public:
  struct Totals {
    uint64_t games = 0, positions = 0, shards = 0;
  };

  // In positions to train on.
  static constexpr uint64_t kSmallestShard = 2000, kLargestShard = 100000;

  explicit ShardWriter(fs::path directory, uint64_t first_size = kSmallestShard);

  const fs::path& directory() const { return directory_; }

  // Before any game is added. The check runs before each shard is published, and may throw.
  void guard_with(std::function<void()> check) { check_ = std::move(check); }

  // Throws Error if the directory has been moved or deleted, as publishing does.
  void confirm_directory() const { pinned_.confirm(); }

  void add(GameRecord&& game);
  void flush();
  void flush_if_older_than(double seconds);

  Totals published() const;
  // With the games that wait for their shard to fill.
  Totals played() const;

 private:
  fs::path directory_;
  PinnedFolder pinned_;
  uint64_t first_size_;
  std::function<void()> check_;
  std::mutex writing_;  // keeps shards in order, while other threads go on adding
  mutable std::mutex mutex_;
  std::vector<GameRecord> pending_;
  uint64_t pending_positions_ = 0;
  Stopwatch pending_age_;
  Totals published_, played_;
};

}  // namespace shahmat
