#include "engine/play/stale_draws.h"

#include "engine/search/repetition.h"

namespace shahmat {
namespace {

// A mean with fewer stale results than one in so many is worth more than a new search of its node.
constexpr uint64_t kVisitsPerStale = 16;

bool rests_on(const Node& node, uint64_t stale_visits) {
  const bool decided = node.proof == Proof::Win || node.proof == Proof::Loss;
  return !decided && stale_visits * kVisitsPerStale > node.visits;
}

void remove_child(const Tree& tree, Node& parent, size_t index) {
  const size_t last = parent.child_count - 1U;
  std::swap(tree.links(parent)[index], tree.links(parent)[last]);
  std::swap(parent.edges()[index], parent.edges()[last]);
  parent.visited_prior = std::max(0.0F, parent.visited_prior - parent.edges()[last].prior());
  parent.next_edge_is_best = false;
  --parent.child_count;
}

// Returns how many of the node's visits ended in a stale draw. The line ends at the node.
uint32_t remove_below(const Tree& tree, Node& node, std::vector<Position>& line,
                      size_t root_length) {
  if (node.edge_count == 0) return cycle_start(line, root_length) == 0 ? node.visits : 0;
  uint32_t stale = 0;
  for (size_t index = node.child_count; index-- > 0;) {
    Node& child = tree[tree.links(node)[index].child];
    if (!child.on_cycle) continue;
    extend(line, child.edge.move());
    const uint32_t stale_below = remove_below(tree, child, line, root_length);
    line.pop_back();
    if (rests_on(child, stale_below)) remove_child(tree, node, index);
    stale += stale_below;
  }
  if (node.proof == Proof::None) return stale;
  // A win or a loss is proven without any draw. A draw needs every move's result.
  return node.proof == Proof::Draw && node.child_count < node.edge_count ? node.visits : 0;
}

}  // namespace

bool remove_stale_draws(Tree& tree, History history) {
  Node& root = tree.root();
  if (!root.on_cycle) return true;
  std::vector<Position> line(history.begin(), history.end());
  return !rests_on(root, remove_below(tree, root, line, line.size()));
}

}  // namespace shahmat
