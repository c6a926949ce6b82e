#pragma once

#include <array>
#include <mutex>

#include "engine/search/evaluator.h"

namespace shahmat {

// A network's outputs, for positions that are met again: by another order of moves, or in the next
// search. The key covers the fifty-move count and the repetitions that a network may see, but not
// the earlier positions themselves.
class EvaluationCache {
 public:
  using Key = uint64_t;
  static constexpr size_t kEntryBytes = 128;

  // Fifty-move counts are told apart in steps of `clock_step`, as by Evaluator::clock_step().
  explicit EvaluationCache(size_t bytes, int clock_step = 1);

  void clear() { ++generation_; }
  // Fills in the leaf's outputs if they are known. This and store() are safe on any thread.
  bool find(Leaf& leaf);
  void store(const Leaf& leaf);

  // The same without locks, for a cache that one thread has to itself.
  Key key_of(const Leaf& leaf) const;
  bool find_alone(Leaf& leaf, Key key) const;
  void store_alone(const Leaf& leaf, Key key);

 private:
  // Positions with more moves are rare, and are not kept.
  static constexpr size_t kMostMoves = 52;

  struct Entry {
    Key key;
    Wdl wdl;
    float moves_left;
    std::array<uint16_t, kMostMoves> priors;  // as the tree rounds them
  };
  static_assert(sizeof(Entry) == kEntryBytes);
  struct Release {
    void operator()(Entry* entries) const { std::free(entries); }
  };

  size_t index_of(Key key) const { return (key >> 32) * size_ >> 32; }
  std::mutex& lock_of(Key key) { return locks_[index_of(key) % locks_.size()]; }

  size_t size_;
  std::unique_ptr<Entry[], Release> entries_;
  int clock_step_;
  uint64_t generation_ = 0;
  std::array<std::mutex, 256> locks_;
};

}  // namespace shahmat
