#include "rundir/shards/shard_writer.h"

#include <algorithm>

#include "base/host/writing.h"
#include "records/file/shard.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {
namespace {

fs::path made_if_missing(fs::path directory) {
  claim_directory(directory);
  return directory;
}

}  // namespace

ShardWriter::ShardWriter(fs::path directory, uint64_t first_size)
    : directory_(made_if_missing(std::move(directory))),
      pinned_(directory_),
      first_size_(first_size) {}

void ShardWriter::add(GameRecord&& game) {
  {
    const std::scoped_lock lock(mutex_);
    if (pending_.empty()) pending_age_.restart();
    const size_t positions = game.trained_positions();
    pending_.push_back(std::move(game));
    pending_positions_ += std::max<size_t>(positions, 1);  // or empty games would never fill one
    played_.positions += positions;
    ++played_.games;
    const uint64_t enough =
        std::clamp<uint64_t>(published_.positions / 100, first_size_, kLargestShard);
    if (pending_positions_ < enough) return;
    pending_positions_ = 0;  // so that only this thread writes the shard
  }
  flush();
}

void ShardWriter::flush_if_older_than(double seconds) {
  if (const std::scoped_lock lock(mutex_); pending_age_.seconds() < seconds) return;
  flush();
}

void ShardWriter::flush() {
  const std::scoped_lock writing(writing_);
  std::vector<GameRecord> games;
  Totals after;
  {
    const std::scoped_lock lock(mutex_);
    games.swap(pending_);
    pending_positions_ = 0;
    after = {played_.games, played_.positions, published_.shards + 1};
  }
  if (games.empty()) return;
  confirm_directory();
  if (check_) check_();
  write_atomically(shard_path(directory_, after.shards - 1), encode_shard(games));
  const std::scoped_lock lock(mutex_);
  published_ = after;
}

ShardWriter::Totals ShardWriter::published() const {
  const std::scoped_lock lock(mutex_);
  return published_;
}

ShardWriter::Totals ShardWriter::played() const {
  const std::scoped_lock lock(mutex_);
  return played_;
}

}  // namespace shahmat
