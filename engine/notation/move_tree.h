#pragma once

#include <string>
#include <vector>

#include "engine/board/game.h"

namespace shahmat {

// A game with its variations and comments. Node 0 is the start, and nodes 1 to end() are the main
// line. Moves after its last are variations too: trying one does not change the game.
class MoveTree {
 public:
  static constexpr size_t kMaxVariationMoves = 10000;

  struct Notes {
    std::string before{}, comment{};  // on either side of the move
    std::vector<int> glyphs{};        // PGN's numeric annotation glyphs

    bool empty() const { return before.empty() && comment.empty() && glyphs.empty(); }
  };

  struct Node {
    size_t parent = 0;
    Move move = Move::none();
    Position after;
    size_t ply = 0;
    std::vector<size_t> children{};  // the line's own continuation first
    Notes notes{};
  };

  explicit MoveTree(const Game& main_line);

  // The move must be legal after `parent`. Returns its node.
  size_t add(size_t parent, Move move);

  const Node& operator[](size_t node) const { return nodes_[node]; }
  Notes& notes(size_t node) { return nodes_[node].notes; }
  const Position& before(size_t node) const { return nodes_[nodes_[node].parent].after; }
  size_t size() const { return nodes_.size(); }
  size_t end() const { return end_; }
  bool is_full() const { return size() > end_ + kMaxVariationMoves; }
  // Of the longest line.
  size_t plies() const;

 private:
  std::vector<Node> nodes_;
  size_t end_;
};

}  // namespace shahmat
