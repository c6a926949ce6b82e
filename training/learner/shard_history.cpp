#include "training/learner/shard_history.h"

#include <algorithm>

#include "base/random.h"

namespace shahmat {
namespace {

// Every checkpoint holds them all.
constexpr size_t kMostRemembered = 8192;

}  // namespace

void ShardHistory::add(Entry entry) {
  if (entries_.size() >= kMostRemembered)
    entries_.erase(entries_.begin() + Random(entry.positions).below(entries_.size()));
  entries_.push_back(std::move(entry));
}

std::span<const ShardHistory::Entry> ShardHistory::last(uint64_t span) const {
  if (entries_.empty()) return {};
  const uint64_t end = entries_.back().positions;
  const auto first =
      std::ranges::upper_bound(entries_, end - std::min(span, end), {}, &Entry::positions);
  return {std::min(first, entries_.end() - 1), entries_.end()};
}

}  // namespace shahmat
