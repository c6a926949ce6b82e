#pragma once

#include <functional>

#include "engine/search/selection.h"

namespace shahmat {

// Makes room in a tree that no walker is in. It frees what the root no longer reaches, and if
// more than half is then still in use, what lies below the least visited nodes.
class Recycler {
 public:
  // A root with more visits than this has all counts halved: a float's mean would cease to move.
  static constexpr uint32_t kMostVisits = 1 << 28;

  explicit Recycler(const SearchOptions& options = {}) : options_(options) {}

  // Returns false if `interrupted` said so. The tree can then be read, but nothing may be added
  // to it before a later call has finished.
  bool recycle(Tree& tree, const std::function<bool()>& interrupted);
  // Whether the last call had to drop a part of the present search.
  bool pruned() const { return least_visits_ > 0; }
  // The root has changed, so that there may be room without pruning.
  void reset() { least_visits_ = 0; }
  void prune_harder() { least_visits_ = std::max<uint64_t>(8, 2 * least_visits_); }

 private:
  enum class Outcome : uint8_t { Done, TooLarge, Interrupted };
  Outcome mark_reachable(Tree& tree, const std::function<bool()>& interrupted) const;

  SearchOptions options_;
  uint64_t least_visits_ = 0;  // that a node needs to keep its children
};

}  // namespace shahmat
