#include "engine/search/move_stats.h"

#include <numbers>
#include <tuple>

#include "base/fast_math.h"

namespace shahmat {
namespace {

MoveStats stats_of(const Node& node) {
  return {node.edge.move(), node.edge.prior(), node.visits,         node.value,
          node.draw,        node.proof,        node.proof_plies + 1};
}

MoveStats stats_of(Edge edge) { return {edge.move(), edge.prior(), 0, 0, 0, Proof::None, 0}; }

}  // namespace

bool ranks_above(const MoveStats& a, const MoveStats& b, float value_weight) {
  const auto rank = [&](const MoveStats& stats) {
    constexpr int kMate = 1 << 20;
    int by_proof = 0;
    if (stats.proof == Proof::Win) by_proof = kMate - stats.mate_plies;
    if (stats.proof == Proof::Loss) by_proof = stats.mate_plies - kMate;
    const double merit =
        stats.visits * double{fast_exp2(std::numbers::log2e_v<float> * value_weight * stats.value)};
    return std::tuple(by_proof, merit, stats.value, stats.prior);
  };
  return rank(a) > rank(b);
}

RootMoves moves_of(const Tree& tree, const Node& node) {
  RootMoves moves;
  for (const Link& link : tree.links(node)) moves.push_back(stats_of(tree[link.child]));
  for (const Edge edge : node.edges().subspan(node.child_count)) moves.push_back(stats_of(edge));
  return moves;
}

MoveStats stats_of(const Tree& tree, const Node& node, Move move) {
  if (const Link* link = tree.find_link(node, move)) return stats_of(tree[link->child]);
  return stats_of(*std::ranges::find(node.edges(), move, &Edge::move));
}

MoveStats best_move_of(const Tree& tree, const Node& node, float value_weight) {
  return std::ranges::min(moves_of(tree, node), [&](const MoveStats& a, const MoveStats& b) {
    return ranks_above(a, b, value_weight);
  });
}

std::vector<Move> variation_after(const Tree& tree, Move first, float value_weight) {
  std::vector<Move> line{first};
  const Node* node = &tree.root();
  while (const Link* link = tree.find_link(*node, line.back())) {
    node = &tree[link->child];
    if (node->child_count == 0 || node->claimed) break;
    line.push_back(best_move_of(tree, *node, value_weight).move);
  }
  return line;
}

}  // namespace shahmat
