#include "engine/search/back_up.h"

namespace shahmat {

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
