#pragma once

#include <cmath>

#include "base/fast_math.h"
#include "engine/search/search_options.h"
#include "engine/search/tree.h"

// How a node's children are compared. A move's score is its value, plus its urgency times its
// parent's exploration.
namespace shahmat {

inline float urgency_of(float prior, uint32_t visits, const SearchOptions& options) {
  const auto count = static_cast<float>(visits);
  const auto& adaptation = options.adaptation;
  if (!adaptation) return prior / (1 + count);
  return prior * fast_power(adaptation->child_offset + count, -adaptation->child_power);
}

inline float exploration_of(const Tree& tree, const Node& node, const SearchOptions& options) {
  const auto visits = static_cast<float>(node.visits + node.pending);
  const auto& adaptation = options.adaptation;
  if (!adaptation) return options.exploration * std::sqrt(visits);
  constexpr float kDoublingsBeforeWidening = 8;
  const float doublings = fast_log2(visits);
  const float balance = 1.02F - node.value * node.value;
  return options.exploration * node.boldness *
         (&node == &tree.root() ? adaptation->root_boldness : 1) *
         fast_exp2(adaptation->parent_power * doublings +
                   adaptation->widening * std::max(0.0F, doublings - kDoublingsBeforeWidening) +
                   adaptation->balance_power * fast_log2(balance));
}

// Writes into the parent's link what selection needs to know of the node.
inline void show_in(Link& link, const Node& node, const SearchOptions& options) {
  const bool lost = node.proof == Proof::Loss;
  link.value = link.sure_value = lost ? kLostValue : node.value;
  link.urgency = lost ? 0 : urgency_of(node.edge.prior(), node.visits + node.pending, options);
  if (options.adaptation) {
    link.sure_value -=
        options.adaptation->sibling_doubt / static_cast<float>(std::max(node.visits, 1U));
  }
}

// Null stands for the first unvisited edge.
Link* select_child(const Tree& tree, Node& node, const SearchOptions& options);
// The unvisited edge with the highest prior, moved to the front of the unvisited ones.
Edge next_edge(Node& node);

}  // namespace shahmat
