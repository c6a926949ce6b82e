#include "training/learner/shard_feed.h"

#include <algorithm>

#include "base/error.h"
#include "records/file/shard.h"
#include "rundir/workers.h"

namespace shahmat {

DataFeed::DataFeed(const std::vector<std::string>& paths, uint64_t seed, bool repeat)
    : repeat_(repeat) {
  for (const std::string& path : paths) {
    const std::set<std::string> excluded = excluded_workers(RunDirectory(path));
    for (const fs::path& shard : shards_in({&path, 1})) {
      if (!excluded.contains(worker_of(shard)))
        shards_.push_back(fs::weakly_canonical(fs::absolute(shard)));
    }
  }
  if (shards_.empty()) throw InputError("all the games given are those of excluded workers");
  std::ranges::sort(shards_);
  shards_.erase(std::ranges::unique(shards_).begin(), shards_.end());
  // Other games get another cursor, and are read from their beginning.
  uint64_t hash = 0;
  for (const fs::path& shard : shards_) hash = hash_text(shard.native(), hash);
  cursor_name_ = concat("data/", hash);
  Random(seed).shuffle(std::span(shards_));
}

bool DataFeed::exhausted() const {
  return !repeat_ && cursors_.contains(cursor_name_) && cursors_.at(cursor_name_) >= shards_.size();
}

std::optional<fs::path> DataFeed::next() {
  if (exhausted()) return std::nullopt;
  return shards_[cursors_[cursor_name_]++ % shards_.size()];
}

}  // namespace shahmat
