#pragma once

#include <span>
#include <string>
#include <vector>

namespace shahmat {

// A sample of the shards that a learner has read, from which it and its successor can read again
// what no longer fits in memory.
class ShardHistory {
 public:
  struct Entry {
    std::string shard;
    uint64_t positions;  // that the learner had been given, with this shard
  };

  explicit ShardHistory(std::vector<Entry> entries = {}) : entries_(std::move(entries)) {}

  void add(Entry entry);
  // Oldest first.
  const std::vector<Entry>& all() const { return entries_; }
  // Those that brought the last `span` positions, and at least the newest.
  std::span<const Entry> last(uint64_t span) const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace shahmat
