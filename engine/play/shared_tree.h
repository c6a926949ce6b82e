#pragma once

#include <atomic>
#include <mutex>

#include "engine/play/line_selection.h"
#include "engine/play/recycling.h"
#include "engine/search/walker.h"

namespace shahmat {

// One walker's turn in a shared tree: a few simulations below a small node that it has claimed.
class Excursion {
 public:
  Excursion(const SearchOptions& options, const Tablebase* tablebase, Hindsight* hindsight)
      : walker_(options, tablebase, hindsight) {}

  // Simulates until a leaf needs a network. Null when there is nothing left to do but hand back.
  Leaf* advance(Tree& tree);
  void accept_evaluation() { walker_.accept_evaluation(); }

 private:
  friend class SharedTree;

  // The walker works on a copy of the claimed node, so that others may still read the node.
  struct Copy {
    Node node;
    std::array<Edge, kMaxMoves> edges;
  };

  std::vector<PathStep> path_;  // from the root to the claimed node
  uint32_t granted_ = 0;        // visits; 0 with no claim
  size_t entered_ = 0;          // the steps whose moves the walker has made
  uint64_t root_version_ = 0, space_version_ = 0;
  Copy top_{};
  Walker walker_;
};

// A tree that many walkers search at once, on one thread or several. Its large nodes are touched
// only under a lock, and once for a whole excursion; nearly all the work is done below claimed
// nodes, with no lock or atomic. Visits under way count as made, which steers walkers apart.
class SharedTree {
 public:
  struct Totals {
    uint64_t nodes = 0;  // evaluations and known results
    uint64_t tablebase_hits = 0;
    uint32_t deepest = 0;
  };

  // `walkers` is the number of excursions that will share it.
  SharedTree(size_t bytes, const SearchOptions& options, size_t walkers);

  // These are called while no excursion is under way.
  void forget() { history_.clear(); }
  // Keeps what is known of the position if the last one led to it. Otherwise it returns the new
  // root's leaf, whose evaluation accept_root() takes. There must be a legal move; `only` limits
  // the root to those legal moves.
  Leaf* begin(History history, std::span<const Move> only);
  void accept_root() { planter_.accept_evaluation(); }
  void allow_nodes(uint64_t total) { allowed_ = total; }
  // Until the next begin(), the root shares its visits among several lines.
  void search_lines(LineSelection lines) { lines_ = std::move(lines); }

  // Takes back what the excursions have done, and if `more`, gives as many as it can new claims.
  void exchange(std::span<Excursion* const> excursions, bool more);

  // How many of a squad of so many excursions should be at work, as of the last exchange.
  size_t useful_part_of(size_t squad) const {
    return (useful_walkers_.load(std::memory_order_relaxed) * squad + walkers_ - 1) / walkers_;
  }
  // Whether the result was proven, or the nodes spent, at the last exchange.
  bool is_finished() const { return finished_.load(std::memory_order_relaxed); }
  // No claims are given until recycle() has made room.
  bool is_full() const { return full_.load(std::memory_order_relaxed); }
  // Does nothing while an excursion is under way.
  void recycle(const std::function<bool()>& interrupted);
  bool has_pruned() const { return recycler_.pruned(); }

  // Calls look(tree, totals) under the lock. It must not look below a claimed node.
  template <typename Look>
  auto read(const Look& look) {
    const std::scoped_lock lock(mutex_);
    return look(std::as_const(tree_), std::as_const(totals_));
  }
  // Whether more visits would change nothing. Only within read().
  bool is_settled() const {
    return lines_.count > 1 ? lines_.is_settled(tree_) : tree_.root().proof != Proof::None;
  }
  // For Excursion::advance.
  Tree& tree() { return tree_; }

 private:
  using Path = std::vector<PathStep>;

  bool follow_game(History history, std::span<const Move> only);
  void claim(std::span<Excursion* const> excursions);
  bool descend(Path& path, uint32_t largest_claim) const;
  bool expand(Excursion& excursion);
  void grant(Excursion& excursion);
  void release(Excursion& excursion);
  static void mark_cycles(Excursion& excursion);
  void refresh(Excursion& excursion) const;
  void add_pending(std::span<const PathStep> path, int visits) const;
  void hand_up(const Path& path, const Results& results, uint32_t pending, uint32_t deepest);

  Tree tree_;
  SearchOptions options_;
  size_t walkers_;
  Walker planter_;
  Recycler recycler_;
  LineSelection lines_;
  std::vector<Position> history_;  // empty if the tree holds nothing
  uint64_t root_version_ = 0, space_version_ = 0;
  uint64_t nodes_since_recycling_ = 0;

  alignas(64) std::atomic<bool> finished_ = false, full_ = false;
  std::atomic<size_t> useful_walkers_ = 1;

  alignas(64) std::mutex mutex_;
  Totals totals_;
  uint64_t allowed_ = 0;
  size_t claims_ = 0;
  Path detours_;                                    // the paths of collisions, end to end
  std::vector<std::pair<size_t, int>> collisions_;  // each one's length, and its visits
};

}  // namespace shahmat
