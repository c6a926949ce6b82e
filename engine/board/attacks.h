#pragma once

#include <array>

#include "engine/board/types.h"

namespace shahmat {
namespace detail {

// A bishop's attacks, by magic multiplication, which unlike PEXT is fast on every CPU.
struct Magic {
  Bitboard blockers;
  uint64_t factor;
  const Bitboard* attacks;
  unsigned shift;

  size_t index(Bitboard occupied) const { return ((occupied & blockers) * factor) >> shift; }
};

// The six inner squares of the a-file, in the order that a product gathers them in.
constexpr size_t index_of_file(Bitboard occupied) {
  return (occupied & kFileA) * 0x0004081020408000 >> 58;
}

struct AttackTables {
  AttackTables() noexcept;

  std::array<Magic, 64> bishop{};
  // A rook's, by its place in the line and the six inner squares: Gerd Isenberg's kindergarten
  // bitboards. Magic tables count moves a tenth faster, but take 800 KB, and miss the cache
  // when a thread plays many games.
  std::array<std::array<uint8_t, 64>, 8> first_rank{};
  std::array<std::array<Bitboard, 64>, 8> first_file{};
  std::array<Bitboard, 64> knight{}, king{}, diagonals{}, straights{};
  std::array<std::array<Bitboard, 64>, 64> between{}, line{};
  std::array<Bitboard, 5248> bishop_sets{};
};

extern const AttackTables kAttacks;

}  // namespace detail

constexpr Bitboard pawn_attacks_west(Color color, Bitboard pawns) {
  return shifted(pawns & ~kFileA, pawn_step(color) - 1);
}
constexpr Bitboard pawn_attacks_east(Color color, Bitboard pawns) {
  return shifted(pawns & ~kFileH, pawn_step(color) + 1);
}
constexpr Bitboard pawn_attacks(Color color, Bitboard pawns) {
  return pawn_attacks_west(color, pawns) | pawn_attacks_east(color, pawns);
}
inline Bitboard knight_attacks(Square square) { return detail::kAttacks.knight[square]; }
inline Bitboard king_attacks(Square square) { return detail::kAttacks.king[square]; }
inline Bitboard bishop_attacks(Square square, Bitboard occupied) {
  const detail::Magic& magic = detail::kAttacks.bishop[square];
  return magic.attacks[magic.index(occupied)];
}
inline Bitboard rook_attacks(Square square, Bitboard occupied) {
  const int file = file_of(square);
  const int rank = rank_of(square);
  const Bitboard along_rank = detail::kAttacks.first_rank[file][occupied >> 8 * rank >> 1 & 63];
  const Bitboard along_file =
      detail::kAttacks.first_file[rank][detail::index_of_file(occupied >> file)];
  return along_rank << 8 * rank | along_file << file;
}

template <PieceType Type>
Bitboard attacks_of(Square square, Bitboard occupied) {
  static_assert(Type != Pawn);
  if constexpr (Type == Knight) return knight_attacks(square);
  if constexpr (Type == Bishop) return bishop_attacks(square, occupied);
  if constexpr (Type == Rook) return rook_attacks(square, occupied);
  if constexpr (Type == King) return king_attacks(square);
  return bishop_attacks(square, occupied) | rook_attacks(square, occupied);
}

// What a bishop and a rook see on an empty board.
inline Bitboard diagonals(Square square) { return detail::kAttacks.diagonals[square]; }
inline Bitboard straights(Square square) { return detail::kAttacks.straights[square]; }
// The squares strictly between two, and the whole line through both; empty if they share none.
inline Bitboard between(Square a, Square b) { return detail::kAttacks.between[a][b]; }
inline Bitboard line_through(Square a, Square b) { return detail::kAttacks.line[a][b]; }

}  // namespace shahmat
