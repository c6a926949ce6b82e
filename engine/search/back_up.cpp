#include "engine/search/back_up.h"

namespace shahmat {

void minimax_shift(std::span<const Link> siblings, const Node& child, const SearchOptions& options,
                   Results& results) {
  if (options.minimax_share == 0) return;
  float best = child.value;
  for (const Link& link : siblings) best = std::max(best, link.sure_value);
  const float raised = results.value + results.count * options.minimax_share * (best - child.value);
  results.value = std::max(results.value, std::min(raised, results.count * options.value_scale));
  results.draw = std::max(0.0F, std::min(results.draw, results.count - results.value));
}

bool prove_parent(const Tree& tree, Node& parent, const Node& child) {
  if (child.proof == Proof::Win) {
    if (parent.proof == Proof::Loss && parent.proof_plies <= child.proof_plies + 1) return false;
    parent.prove(Proof::Loss, child.proof_plies + 1);
    return true;
  }
  if (parent.proof == Proof::Loss || parent.child_count < parent.edge_count) return false;
  bool can_draw = false;
  int longest_defence = 0;
  for (const Link& link : tree.links(parent)) {
    const Node& sibling = tree[link.child];
    if (sibling.proof == Proof::None) return false;
    can_draw = can_draw || sibling.proof == Proof::Draw;
    longest_defence = std::max<int>(longest_defence, sibling.proof_plies);
  }
  parent.prove(can_draw ? Proof::Draw : Proof::Win, can_draw ? 0 : longest_defence + 1);
  return true;
}

}  // namespace shahmat
