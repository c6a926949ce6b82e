#include "engine/play/recycling.h"

namespace shahmat {
namespace {

constexpr size_t kNodesBetweenLooks = 2048;

// The node keeps its own visits and value, and its moves are tried anew.
void drop_children(Node& node) {
  node.child_count = 0;
  node.visited_prior = 0;
  node.next_edge_is_best = false;
}

void halve_counts(Node& node) {
  node.visits = (node.visits + 1) / 2;
  node.weight /= 2;
}

}  // namespace

bool Recycler::recycle(Tree& tree, const std::function<bool()>& interrupted) {
  for (;;) {
    const Outcome outcome = mark_reachable(tree, interrupted);
    if (outcome != Outcome::TooLarge) return outcome == Outcome::Done;
    prune_harder();
  }
}

Recycler::Outcome Recycler::mark_reachable(Tree& tree,
                                           const std::function<bool()>& interrupted) const {
  Node& root = tree.root();
  const bool halve = root.visits > kMostVisits;
  // A proof is needed to play its mate out, so it goes last of all.
  const bool last_resort = least_visits_ > root.visits;
  if (halve) halve_counts(root);

  tree.unmark();
  std::vector<Node*> waiting{&root};
  for (size_t marked = 1; !waiting.empty(); ++marked) {
    Node& node = *waiting.back();
    waiting.pop_back();
    const bool spared = &node == &root || (node.proof != Proof::None && !last_resort);
    if (node.visits < least_visits_ && !spared) drop_children(node);
    tree.mark(node);
    for (Link& link : tree.links(node)) {
      Node* child = waiting.emplace_back(&tree[link.child]);
      __builtin_prefetch(child);
      if (!halve) continue;
      halve_counts(*child);
      show_in(link, *child, options_);
    }
    if (tree.bytes_marked() > tree.capacity() / 2 && !last_resort) return Outcome::TooLarge;
    if (marked % kNodesBetweenLooks == 0 && interrupted()) return Outcome::Interrupted;
  }
  return Outcome::Done;
}

}  // namespace shahmat
