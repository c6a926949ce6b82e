#include "engine/search/selection.h"

namespace shahmat {
namespace {

// The score of the first unvisited edge.
float first_play_score(Node& node, std::span<const Link> links, float exploration,
                       const SearchOptions& options) {
  float value = -node.value - options.first_play_reduction * std::sqrt(node.visited_prior);
  if (const auto& adaptation = options.adaptation) {
    float best = -node.value;
    for (const Link& link : links) best = std::max(best, link.value);
    value -= adaptation->lead_reduction * (best + node.value);
    exploration /= adaptation->child_offset;
  }
  return std::max(value, kLostValue / 2) + exploration * next_edge(node).prior();
}

}  // namespace

Edge next_edge(Node& node) {
  const std::span<Edge> unvisited = node.edges().subspan(node.child_count);
  if (!node.next_edge_is_best) {
    uint32_t best = 0;
    for (const Edge edge : unvisited) best = std::max(best, edge.bits);
    // Edges are distinct, so this swaps the best with the first, and has no branch.
    const Edge first = unvisited[0];
    for (Edge& edge : unvisited) edge.bits = edge.bits == best ? first.bits : edge.bits;
    unvisited[0].bits = best;
    node.next_edge_is_best = true;
  }
  return unvisited[0];
}

Link* select_child(const Tree& tree, Node& node, const SearchOptions& options) {
  const std::span<Link> links = tree.links(node);
  if (links.empty()) return nullptr;
  const float exploration = exploration_of(tree, node, options);
  // Scores are made positive and compared as integers, with the link's index below them: this
  // finds the best without a branch.
  const auto ranked = [](float score) {
    return uint64_t{std::bit_cast<uint32_t>(score - kLostValue)} << 32;
  };
  uint64_t best = 0;
  for (size_t i = 0; i < links.size(); ++i)
    best = std::max(best, ranked(links[i].value + exploration * links[i].urgency) | i);
  if (node.child_count < node.edge_count &&
      ranked(first_play_score(node, links, exploration, options)) > best) {
    return nullptr;
  }
  return &links[static_cast<uint32_t>(best)];
}

}  // namespace shahmat
