#pragma once

#include <vector>

#include "engine/search/back_up.h"
#include "engine/search/hindsight.h"

namespace shahmat {

class Tablebase;

// Runs simulations below one node, its top, which nothing else may touch meanwhile. It never
// calls a network: simulate() hands out a leaf, and accept_evaluation() takes it back.
class Walker {
 public:
  // The adaptive search needs a hindsight, which the walkers of one thread may share.
  explicit Walker(const SearchOptions& options, const Tablebase* tablebase = nullptr,
                  Hindsight* hindsight = nullptr)
      : options_(options), tablebase_(tablebase), hindsight_(hindsight) {}

  // Empties the tree and gives it a root, which becomes the top. Returns its leaf, to be
  // evaluated first. There must be a legal move; `only` limits the root to those legal moves.
  Leaf& plant(Tree& tree, History history, std::span<const Move> only);

  // The way to a top other than the root.
  void set_root(History history);
  void return_to_root() { line_.resize(root_line_length_); }
  void enter(Move move);
  // Enters the parent's best unvisited edge, or `move`, and adds its node, proven if the game ends
  // there. Null if the tree is full.
  Link* expand(Tree& tree, Node& parent, Move move = Move::none());
  // `top` is the node of the position last entered. Starts a new tally.
  void begin(const Tree& tree, Node& top);
  // After expand() and begin(): the new top's own leaf.
  Leaf& top_leaf() { return leaf_; }

  // One simulation, through `first` if given. Returns null if it ended in a known result, or
  // came to nothing because the tree is full.
  Leaf* simulate(Tree& tree, Move first = Move::none());
  // Returns false if the evaluation was not finite; it then counts as a draw with equal priors.
  bool accept_evaluation();

  // Of a node on the way that was last entered, `depth` plies from the root, if it is due.
  void review(Node& node, size_t depth) {
    if (hindsight_ != nullptr && Hindsight::is_due(node))
      hindsight_->review(*tree_, node, arrival_at(root_line_length_ - 1 + depth));
  }

  // What has been backed up to the top.
  const Results& tally() const { return tally_; }
  // In plies from the root, since the last call.
  uint32_t take_deepest() { return std::exchange(deepest_, 0); }
  uint32_t take_tablebase_hits() { return std::exchange(tablebase_hits_, 0); }
  // In plies from the root: where the highest cycle began that has ended a line since the last
  // call. The walker marks a cycle's nodes only from its top down.
  size_t take_highest_cycle() { return std::exchange(highest_cycle_, SIZE_MAX); }
  bool found_tree_full() const { return found_tree_full_; }
  // Called once the tree has been cleared or recycled.
  void forget_space() {
    space_ = {};
    found_tree_full_ = false;
  }

  // For a caller with more walkers than fit the cache: the first asks for this object, and the
  // second, a little later, for what it points to.
  void prefetch_leaf() const;
  void prefetch_path() const;

 private:
  Proof known_result();
  Arrival arrival_at(size_t index) const;
  Node& step_down(const Link& link);
  void finish_visit(LeafResult result, bool proving);

  SearchOptions options_;
  const Tablebase* tablebase_;
  Hindsight* hindsight_;
  const Tree* tree_ = nullptr;
  Tree::Space space_;
  bool found_tree_full_ = false;
  size_t last_cycle_ = SIZE_MAX, highest_cycle_ = SIZE_MAX;  // their starts; SIZE_MAX for none
  std::vector<Position> line_;  // the game's last positions, then those on the way down
  std::vector<Move> entered_;   // for a hindsight: the move into each of line_
  size_t root_line_length_ = 0, top_line_length_ = 0;
  std::vector<PathStep> path_;  // from the top
  Results tally_;
  uint32_t deepest_ = 0, tablebase_hits_ = 0;
  Leaf leaf_;
};

}  // namespace shahmat
