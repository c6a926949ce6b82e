#include "engine/search/evaluation_cache.h"

#include <algorithm>

#include "base/random.h"
#include "engine/search/node.h"

namespace shahmat {

// calloc, because its pages cost no time or memory before they are used.
EvaluationCache::EvaluationCache(size_t bytes, int clock_step)
    : size_(std::clamp<size_t>(bytes / sizeof(Entry), 1, UINT32_MAX)),
      entries_(static_cast<Entry*>(std::calloc(size_, sizeof(Entry)))),
      clock_step_(clock_step) {
  if (!entries_) throw std::bad_alloc();
}

EvaluationCache::Key EvaluationCache::key_of(const Leaf& leaf) const {
  uint64_t context = leaf.position().halfmove_clock() / clock_step_;
  for (const Position& earlier : leaf.history.last(std::min(kMaxHistory, leaf.history.size())))
    context = 2 * context + (earlier.repetitions() > 0 ? 1 : 0);
  // A root may have only some of its moves.
  for (const Move move : leaf.moves) context = 65599 * context + move.bits();
  return derive_seed(leaf.position().key() + generation_, context);
}

bool EvaluationCache::find(Leaf& leaf) {
  const Key key = key_of(leaf);
  const std::scoped_lock lock(lock_of(key));
  return find_alone(leaf, key);
}

void EvaluationCache::store(const Leaf& leaf) {
  const Key key = key_of(leaf);
  const std::scoped_lock lock(lock_of(key));
  store_alone(leaf, key);
}

bool EvaluationCache::find_alone(Leaf& leaf, Key key) const {
  const Entry& entry = entries_[index_of(key)];
  if (entry.key != key || leaf.moves.size() > kMostMoves) return false;
  leaf.wdl = entry.wdl;
  leaf.moves_left = entry.moves_left;
  for (size_t i = 0; i < leaf.moves.size(); ++i)
    leaf.priors[i] = Edge{uint32_t{entry.priors[i]} << 16}.prior();
  return true;
}

void EvaluationCache::store_alone(const Leaf& leaf, Key key) {
  if (leaf.moves.size() > kMostMoves || !leaf.is_finite()) return;
  Entry& entry = entries_[index_of(key)];
  entry.key = key;
  entry.wdl = leaf.wdl;
  entry.moves_left = leaf.moves_left;
  for (size_t i = 0; i < leaf.moves.size(); ++i)
    entry.priors[i] = Edge::of(Move::none(), leaf.priors[i]).bits >> 16;
}

}  // namespace shahmat
