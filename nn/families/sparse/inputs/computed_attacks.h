#pragma once

#include "engine/board/attacks.h"

// The functions of engine/board/attacks.h without its tables, which a GPU cannot read.
namespace shahmat::sparse::computed {

constexpr Bitboard beside(Bitboard set) { return (set & ~kFileA) >> 1 | (set & ~kFileH) << 1; }

constexpr Bitboard file_through(Square square) { return kFileA << file_of(square); }
constexpr Bitboard rank_through(Square square) { return rank_mask(rank_of(square)); }
constexpr Bitboard rising_through(Square square) {
  return shifted(0x8040201008040201, 8 * (rank_of(square) - file_of(square)));
}
constexpr Bitboard falling_through(Square square) {
  return shifted(0x0102040810204080, 8 * (rank_of(square) + file_of(square) - 7));
}

// From the nearest blocker below the square to the nearest above: Michael Hoffmann's obstruction
// difference.
constexpr Bitboard along(Bitboard line, Square square, Bitboard occupied) {
  const Bitboard others = line ^ bit(square);
  const Bitboard below = others & occupied & (bit(square) - 1);
  const Bitboard above = (others & occupied) ^ below;
  return others & (above ^ (above - bit(highest(below | 1))));
}

constexpr Bitboard knight_attacks(Square square) {
  const Bitboard near = beside(bit(square));
  const Bitboard far = beside(near) & ~bit(square);
  return near << 16 | near >> 16 | far << 8 | far >> 8;
}
constexpr Bitboard king_attacks(Square square) {
  const Bitboard three = beside(bit(square)) | bit(square);
  return (three | three << 8 | three >> 8) ^ bit(square);
}
constexpr Bitboard bishop_attacks(Square square, Bitboard occupied) {
  return along(rising_through(square), square, occupied) |
         along(falling_through(square), square, occupied);
}
constexpr Bitboard rook_attacks(Square square, Bitboard occupied) {
  return along(file_through(square), square, occupied) |
         along(rank_through(square), square, occupied);
}

template <PieceType Type>
constexpr Bitboard attacks_of(Square square, Bitboard occupied) {
  if constexpr (Type == Knight) return knight_attacks(square);
  if constexpr (Type == King) return king_attacks(square);
  return (Type != Rook ? bishop_attacks(square, occupied) : 0) |
         (Type != Bishop ? rook_attacks(square, occupied) : 0);
}

constexpr Bitboard diagonals(Square square) {
  return rising_through(square) ^ falling_through(square);
}
constexpr Bitboard straights(Square square) { return file_through(square) ^ rank_through(square); }

constexpr Bitboard between(Square a, Square b) {
  const auto if_shared = [&](Bitboard line) { return contains(line, b) ? line : 0; };
  const Bitboard line = if_shared(file_through(a)) | if_shared(rank_through(a)) |
                        if_shared(rising_through(a)) | if_shared(falling_through(a));
  return line & ((bit(a) - 1) ^ (bit(b) - 1)) & ~bit(a) & ~bit(b);
}

}  // namespace shahmat::sparse::computed
