#include "engine/board/position.h"

#include <utility>

namespace shahmat {
Position Position::chess960(int number) {
  Position position;
  const auto place = [&](PieceType type, int file) {
    for (const Color color : {White, Black}) {
      position.put(color, type, square_at(file, own_rank(color, 0)));
      position.put(color, Pawn, square_at(file, own_rank(color, 1)));
    }
  };
  const auto place_on_free_file = [&](PieceType type, int skipped) {
    Bitboard free = ~position.occupied();
    for (; skipped > 0; --skipped) free &= free - 1;
    place(type, lowest(free));
  };
  constexpr std::array<std::pair<int, int>, 10> kKnights{
      {{0, 1}, {0, 2}, {0, 3}, {0, 4}, {1, 2}, {1, 3}, {1, 4}, {2, 3}, {2, 4}, {3, 4}}};
  place(Bishop, number % 4 * 2 + 1);
  place(Bishop, number / 4 % 4 * 2);
  place_on_free_file(Queen, number / 16 % 6);
  place_on_free_file(Knight, kKnights[number / 96].second);
  place_on_free_file(Knight, kKnights[number / 96].first);
  for (const PieceType type : {Rook, King, Rook}) place_on_free_file(type, 0);
  position.set_state({.castling_rooks = position.pieces(Rook)});
  return position;
}

void Position::set_state(const PositionState& state) {
  if (state.mover != mover_) key_ ^= kZobrist.black;
  mover_ = state.mover;
  set_castling_rooks(state.castling_rooks);
  set_en_passant(state.en_passant);
  halfmove_clock_ = static_cast<uint16_t>(state.halfmove_clock);
  move_number_ = static_cast<uint16_t>(state.move_number);
}

PositionState Position::state() const {
  return {mover_, castling_rooks_, en_passant_, halfmove_clock_, move_number_};
}

Bitboard Position::legal_en_passant(Bitboard neighbours) const {
  const Bitboard victim = bit(en_passant_ - pawn_step(mover_));
  Bitboard capturers = 0;
  for (const Square from : Squares{neighbours}) {
    const Bitboard after = occupied() ^ bit(from) ^ bit(en_passant_) ^ victim;
    if ((attackers(~mover_, king(mover_), after) & ~victim) == 0) capturers |= bit(from);
  }
  return capturers;
}

bool Position::has_insufficient_material() const {
  if ((by_type_[Pawn] | straight_sliders()) != 0) return false;
  const Bitboard bishops = by_type_[Bishop];
  if (by_type_[Knight] != 0) return !several(by_type_[Knight] | bishops);
  return (bishops & kDarkSquares) == 0 || (bishops & ~kDarkSquares) == 0;
}

bool Position::needs_chess960() const {
  const auto king_is_displaced = [&](Color color) {
    return (castling_rooks_ & by_color_[color]) != 0 && file_of(king(color)) != 4;
  };
  return (castling_rooks_ & ~(kFileA | kFileH)) != 0 || king_is_displaced(White) ||
         king_is_displaced(Black);
}

}  // namespace shahmat
