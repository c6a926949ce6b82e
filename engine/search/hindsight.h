#pragma once

#include "engine/search/evaluator.h"
#include "engine/search/search_options.h"
#include "engine/search/tree.h"

namespace shahmat {

// A node's position, and the two moves that led to it; Move::none() for those before the root.
struct Arrival {
  const Position& position;
  Move last, before_last;
};

// What is backed up for a leaf, for the player who moved into it.
struct LeafResult {
  float value, draw;
  float weight = 1;
};

// What one thread of the adaptive search has learned in the nodes that it has searched, and how
// that corrects the network in the nodes that it comes to next.
class Hindsight {
 public:
  explicit Hindsight(const SearchOptions& options);

  void forget();

  LeafResult correct(const Leaf& leaf, LeafResult result) const;
  // Before the node's first child is made. Most nodes never get one.
  void shape_priors(Node& node, const Arrival& arrival) const;

  // Each time that its visits have doubled.
  static bool is_due(const Node& node) {
    return node.visits >> node.reviews > 1 && node.reviews < kMostReviews && node.child_count > 0 &&
           node.proof == Proof::None;
  }
  // Learns from the node, and flattens its priors.
  void review(const Tree& tree, Node& node, const Arrival& arrival);

 private:
  // After 4,096 visits, priors would be too flat to keep a search from plain blunders.
  static constexpr int kMostReviews = 12;
  static constexpr size_t kMoveSlots = size_t{Move::kKinds} * 64;
  // The rows of different earlier moves overlap, so that the tables stay in the cache.
  static constexpr size_t kRowStarts = 8192;
  static constexpr size_t kValueSlots = 1 << 15;

  struct KnownValue {
    uint16_t check;  // 0 if empty
    int16_t value;
  };

  static size_t row_after(Move move, Color mover);
  void learn_moves(const Tree& tree, const Node& node, const Arrival& arrival);
  void flatten_priors(const Tree& tree, Node& node) const;

  SearchOptions options_;
  Adaptation constants_;
  // From -1 to 1: how much more often than its prior says a move has turned out best.
  std::array<std::array<float, kMoveSlots>, 2> history_{};
  std::array<float, kRowStarts + kMoveSlots> replies_{}, follow_ups_{};
  std::array<KnownValue, kValueSlots> values_{};
};

}  // namespace shahmat
