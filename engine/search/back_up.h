#pragma once

#include "engine/search/selection.h"

namespace shahmat {

// A node on the way down a tree.
struct PathStep {
  Node* node;
  uint32_t index = 0;        // among its parent's links, which may move meanwhile
  Move move = Move::none();  // its edge may be rewritten meanwhile
};

// The results of one visit or several, for the player who moved into a node.
struct Results {
  uint32_t visits = 0;
  float value = 0, draw = 0;  // sums of `count` results,
  float count = 0;
  float weight = 1;  // each of which weighs so much
};

// A player would not choose a move that is worse than another, so results that come up through one
// are raised by a share of that move's shortfall. They are the child's player's.
inline void minimax_shift(std::span<const Link> siblings, const Node& child,
                          const SearchOptions& options, Results& results) {
  if (options.minimax_share == 0) return;
  float best = child.value;
  for (const Link& link : siblings) best = std::max(best, link.sure_value);
  const float raised = results.value + results.count * options.minimax_share * (best - child.value);
  results.value = std::max(results.value, std::min(raised, results.count * options.value_scale));
  results.draw = std::max(0.0F, std::min(results.draw, results.count - results.value));
}

// `child` has just been proven. Returns whether that proves `parent`, or shortens its proof.
bool prove_parent(const Tree& tree, Node& parent, const Node& child);

inline void add_to(Node& node, const Results& results) {
  node.visits += results.visits;
  const float share = results.weight / (node.weight += results.count * results.weight);
  if (node.proof != Proof::None) return;
  node.value += share * (results.value - results.count * node.value);
  node.draw += share * (results.draw - results.count * node.draw);
}

// Carries results that the path's last node already has up to its first, and returns them as they
// arrive there. With `proving`, the last node's proof goes too. Each node gets passed(node, depth)
// before its parent sees it.
template <typename Passed>
Results back_up(const Tree& tree, std::span<const PathStep> path, Results results, bool proving,
                const SearchOptions& options, const Passed& passed) {
  for (size_t depth = path.size() - 1;; --depth) {
    Node& node = *path[depth].node;
    if (node.proof != Proof::None) {
      results.value = results.count * node.value;
      results.draw = results.count * node.draw;
    }
    passed(node, depth);
    if (depth == 0) return results;
    Node& parent = *path[depth - 1].node;
    const std::span<Link> siblings = tree.links(parent);
    show_in(siblings[path[depth].index], node, options);
    minimax_shift(siblings, node, options, results);
    proving = proving && node.proof != Proof::None && prove_parent(tree, parent, node);
    results.value = -results.value;
    add_to(parent, results);
  }
}

}  // namespace shahmat
