#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "engine/board/move.h"

namespace shahmat {

// A move with its prior in 32 bits. The prior's leading 16 bits come first, so that edges
// compare by prior as integers.
struct Edge {
  uint32_t bits;

  static Edge of(Move move, float prior) {
    return {((std::bit_cast<uint32_t>(prior) + 0x8000) & 0xFFFF0000) | move.bits()};
  }
  Move move() const { return Move::from_bits(static_cast<uint16_t>(bits)); }
  float prior() const { return std::bit_cast<float>(bits & 0xFFFF0000); }
};

enum class Proof : uint8_t { None, Win, Draw, Loss };

// A tablebase's win counts as a mate this far away, so that every real mate is shorter.
constexpr int kTablebasePlies = 10000;

// Below the score of any move that is not proven lost.
constexpr float kLostValue = -4;

using NodeId = uint32_t;

// What selection reads of a child. A node's links lie side by side, so that choosing among its
// children touches none of them.
struct Link {
  float value;       // the child's, or kLostValue
  float sure_value;  // less what a few visits may owe to luck
  float urgency;     // grows with the prior, and falls with the visits
  NodeId child;
};

// Values and proofs are those of the player who moved into the node. Its edges follow it in
// memory; the first `child_count` of them have become children, and have links.
struct Node {
  float value = 0;
  float draw = 0;
  float weight = 0;    // of the results in those two means
  float boldness = 1;  // scales the exploration among its moves
  uint32_t visits = 0;
  uint32_t links = 0;
  float visited_prior = 0;
  Edge edge{};
  uint16_t proof_plies = 0;  // from this node to the mate
  uint16_t pending = 0;      // visits that are under way in a shared tree
  uint8_t edge_count = 0;
  uint8_t child_count = 0;
  Proof proof = Proof::None;
  bool next_edge_is_best : 1 = false;  // edges are sorted one at a time, as they are needed
  bool claimed : 1 = false;            // what lies below belongs to one walker for now
  bool on_cycle : 1 = false;  // between a position and its repeat in the tree, both included
  uint8_t reviews : 4 = 0;    // by a Hindsight

  std::span<Edge> edges() { return {reinterpret_cast<Edge*>(this + 1), edge_count}; }
  std::span<const Edge> edges() const {
    return {reinterpret_cast<const Edge*>(this + 1), edge_count};
  }
  size_t bytes() const { return sizeof(Node) + edge_count * sizeof(Edge); }

  void prove(Proof result, int plies) {
    proof = result;
    proof_plies = static_cast<uint16_t>(plies);
    value = static_cast<float>(result == Proof::Win) - static_cast<float>(result == Proof::Loss);
    draw = static_cast<float>(result == Proof::Draw);
  }
};
static_assert(sizeof(Node) == 40);

}  // namespace shahmat
