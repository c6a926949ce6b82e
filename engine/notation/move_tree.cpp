#include "engine/notation/move_tree.h"

#include <algorithm>

namespace shahmat {

MoveTree::MoveTree(const Game& main_line)
    : nodes_{{.after = main_line.start()}}, end_(main_line.moves().size()) {
  nodes_.reserve(end_ + 1);
  for (const Move move : main_line.moves()) add(size() - 1, move);
}

size_t MoveTree::add(size_t parent, Move move) {
  Node node{parent, move, nodes_[parent].after, nodes_[parent].ply + 1};
  node.after.play(move);
  nodes_[parent].children.push_back(size());
  nodes_.push_back(std::move(node));
  return size() - 1;
}

size_t MoveTree::plies() const { return std::ranges::max_element(nodes_, {}, &Node::ply)->ply; }

}  // namespace shahmat
