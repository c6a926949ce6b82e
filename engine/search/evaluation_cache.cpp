#include "engine/search/evaluation_cache.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "base/random.h"
#include "engine/search/node.h"

namespace shahmat {

void EvaluationCache::Bucket::lock() {
  while (std::atomic_ref(locked).exchange(1, std::memory_order_acquire) != 0)
    std::this_thread::yield();
}

void EvaluationCache::Bucket::unlock() {
  std::atomic_ref(locked).store(0, std::memory_order_release);
}

EvaluationCache::EvaluationCache(size_t bytes, int clock_step, size_t history_length)
    : size_(std::clamp<size_t>(bytes / (sizeof(Bucket) + kWays * sizeof(Entry)), 1, UINT32_MAX)),
      clock_step_(clock_step),
      history_length_(history_length) {
  make_new();
}

// calloc, because its pages cost no time or memory before they are used.
void EvaluationCache::make_new() {
  generation_ = 0;
  const size_t needed = size_ * (sizeof(Bucket) + kWays * sizeof(Entry));
  size_t room = needed + alignof(Bucket);
  memory_.reset(std::calloc(room, 1));
  if (!memory_) throw std::bad_alloc();
  void* start = memory_.get();
  buckets_ = static_cast<Bucket*>(std::align(alignof(Bucket), needed, start, room));
  entries_ = reinterpret_cast<Entry*>(buckets_ + size_);
}

EvaluationCache::Key EvaluationCache::key_of(const Leaf& leaf) const {
  const auto last = [&](size_t count) {
    return leaf.history.last(std::min(count, leaf.history.size()));
  };
  uint64_t positions = generation_;
  for (const Position& position : last(history_length_))
    positions = std::rotl(positions, 23) * 0x9E3779B97F4A7C15 + position.key();
  uint64_t context = leaf.position().halfmove_clock() / clock_step_;
  for (const Position& earlier : last(kMaxHistory))
    context = 2 * context + (earlier.repetitions() > 0 ? 1 : 0);
  // A past that is not known is made up, and then a double step shows even if no pawn can take.
  if (leaf.history.size() < history_length_)
    context = 128 * context + leaf.history.front().en_passant();
  // A root may have only some of its moves.
  for (const Move move : leaf.moves) context = 65599 * context + move.bits();
  return derive_seed(positions, context);
}

bool EvaluationCache::find(Leaf& leaf, Key key) {
  const auto lock = lock_for(key);
  const auto& keys = buckets_[index_of(key)].keys;
  const size_t way = std::ranges::find(keys, key) - keys.begin();
  if (way == kWays || leaf.moves.size() > kMostMoves) return false;
  const Entry& entry = entries_[kWays * index_of(key) + way];
  leaf.wdl = entry.wdl;
  leaf.moves_left = entry.moves_left;
  for (size_t i = 0; i < leaf.moves.size(); ++i)
    leaf.priors[i] = Edge{uint32_t{entry.priors[i]} << 16}.prior();
  return true;
}

void EvaluationCache::store(const Leaf& leaf, Key key) {
  if (leaf.moves.size() > kMostMoves || !leaf.is_finite()) return;
  const auto lock = lock_for(key);
  auto& [keys, oldest, locked] = buckets_[index_of(key)];
  keys[oldest] = key;
  Entry& entry = entries_[kWays * index_of(key) + oldest];
  oldest = oldest + 1 == kWays ? 0 : oldest + 1;
  entry.wdl = leaf.wdl;
  entry.moves_left = leaf.moves_left;
  for (size_t i = 0; i < leaf.moves.size(); ++i)
    entry.priors[i] = Edge::of(Move::none(), leaf.priors[i]).bits >> 16;
}

}  // namespace shahmat
