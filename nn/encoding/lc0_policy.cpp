#include "nn/encoding/lc0_policy.h"

#include <utility>

#include "engine/board/attacks.h"

namespace shahmat {
namespace {

// The plane of each step, by its change of file and of rank, each plus 7.
constexpr auto kPlaneOfStep = [] {
  using Steps = std::array<std::pair<int, int>, 8>;
  constexpr Steps kDirections{
      {{0, 1}, {1, 1}, {1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}}};
  constexpr Steps kJumps{{{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}}};
  std::array<std::array<uint8_t, 15>, 15> planes{};
  uint8_t plane = 0;
  for (const auto& [file, rank] : kDirections) {
    for (int distance = 1; distance <= 7; ++distance)
      planes[7 + file * distance][7 + rank * distance] = plane++;
  }
  for (const auto& [file, rank] : kJumps) planes[7 + file][7 + rank] = plane++;
  return planes;
}();

}  // namespace

int policy_output(Move move, Color mover) {
  const int flip = mover == White ? 0 : 56;
  const Square from = move.from() ^ flip;
  const Square to = move.to() ^ flip;
  const int files = file_of(to) - file_of(from);
  // Promotion to a knight uses the plane of the plain step.
  if (move.promotion() == NoPiece || move.promotion() == Knight) {
    return 64 * kPlaneOfStep[7 + files][7 + rank_of(to) - rank_of(from)] + from;
  }
  const int piece = move.promotion() == Queen ? 2 : Rook - move.promotion();
  return 64 * (64 + 3 * (files + 1) + piece) + from;
}

std::vector<Move> policy_moves() {
  std::vector<Move> moves;
  for (Square from = 0; from < 64; ++from) {
    for (const Square to : Squares{attacks_of<Queen>(from, 0) | knight_attacks(from)})
      moves.emplace_back(from, to, Queen);
  }
  for (const Square from : Squares{rank_mask(6)}) {
    for (const Square to : Squares{king_attacks(from) & rank_mask(7)}) {
      for (const PieceType piece : {Queen, Rook, Bishop})
        moves.emplace_back(from, to, Move::promotion_to(piece));
    }
  }
  return moves;
}

const std::array<int16_t, kPolicyOutputs>& policy_indices() {
  static const auto indices = [] {
    std::array<int16_t, kPolicyOutputs> table{};
    table.fill(-1);
    int16_t next = 0;
    for (const Move move : policy_moves()) table[policy_output(move, White)] = next++;
    return table;
  }();
  return indices;
}

}  // namespace shahmat
