#pragma once

#include <array>
#include <mutex>

#include "engine/search/evaluator.h"

namespace shahmat {

// A network's outputs, for positions that are met again: by another order of moves, or in the next
// search. It keeps about the newest entries that fit.
class EvaluationCache {
 public:
  using Key = uint64_t;
  static constexpr size_t kEntryBytes = 128;

  // Keys tell apart the last `history_length` positions, repetitions, and fifty-move counts in
  // steps of `clock_step`. Given an evaluator's own two figures, they hold all that it reads.
  explicit EvaluationCache(size_t bytes, int clock_step = 1, size_t history_length = 1);

  // Neither may run beside anything else. The first takes no time. After the second, not even what
  // is evicted depends on what went before.
  void clear() { ++generation_; }
  void make_new();

  // From now on find() and store() are safe on any thread, and a little slower.
  void share() { shared_ = true; }

  Key key_of(const Leaf& leaf) const;
  // Fills in the leaf's outputs if they are known.
  bool find(Leaf& leaf, Key key);
  void store(const Leaf& leaf, Key key);
  // Before a store(): the first, and a little later the second.
  void prefetch_bucket(Key key) const { __builtin_prefetch(&buckets_[index_of(key)]); }
  void prefetch_entry(Key key) const {
    if (!shared_)
      __builtin_prefetch(&entries_[kWays * index_of(key) + buckets_[index_of(key)].oldest]);
  }

 private:
  // Positions with more moves are rare, and are not kept.
  static constexpr size_t kMostMoves = 56;
  static constexpr size_t kWays = 7;

  // Apart from the entries, so that a miss reads one cache line.
  struct alignas(64) Bucket {
    std::array<Key, kWays> keys;
    uint32_t oldest, locked;

    void lock();
    void unlock();
  };
  struct alignas(64) Entry {
    Wdl wdl;
    float moves_left;
    std::array<uint16_t, kMostMoves> priors;  // as the tree rounds them
  };
  static_assert(sizeof(Entry) == kEntryBytes);
  struct Release {
    void operator()(void* memory) const { std::free(memory); }
  };

  size_t index_of(Key key) const { return (key >> 32) * size_ >> 32; }
  std::unique_lock<Bucket> lock_for(Key key) const {
    return shared_ ? std::unique_lock(buckets_[index_of(key)]) : std::unique_lock<Bucket>();
  }

  size_t size_;  // in buckets
  std::unique_ptr<void, Release> memory_;
  Bucket* buckets_ = nullptr;
  Entry* entries_ = nullptr;
  int clock_step_;
  size_t history_length_;
  uint64_t generation_ = 0;
  bool shared_ = false;
};

}  // namespace shahmat
