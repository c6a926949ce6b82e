#pragma once

#include <array>

#include "engine/board/attacks.h"
#include "engine/board/move.h"
#include "engine/board/zobrist.h"

namespace shahmat {

// The state of a game besides where the pieces stand.
struct PositionState {
  Color mover = White;
  Bitboard castling_rooks = 0;    // the rooks that may still castle
  Square en_passant = kNoSquare;  // behind a pawn that just stepped twice, capturable or not
  int halfmove_clock = 0;
  int move_number = 1;
};

// A small value type: copy it and play a move; there is no unmaking.
class Position {
 public:
  static constexpr int kMaxCounter = 30000;

  // An empty board: put() the pieces, then set_state().
  constexpr Position() { board_.fill(NoPiece); }
  static Position standard() { return chess960(518); }
  // By Scharnagl's numbering, 0 to 959.
  static Position chess960(int number);

  void put(Color color, PieceType type, Square square);
  void set_state(const PositionState& state);
  PositionState state() const;

  // The move must be legal.
  void play(Move move);
  Position after(Move move) const {
    Position next = *this;
    next.play(move);
    return next;
  }

  constexpr Color mover() const { return mover_; }
  constexpr Bitboard occupied() const { return by_color_[White] | by_color_[Black]; }
  constexpr Bitboard pieces(Color color) const { return by_color_[color]; }
  constexpr Bitboard pieces(PieceType type) const { return by_type_[type]; }
  constexpr Bitboard pieces(Color color, PieceType type) const {
    return by_color_[color] & by_type_[type];
  }
  constexpr Bitboard diagonal_sliders() const { return by_type_[Bishop] | by_type_[Queen]; }
  constexpr Bitboard straight_sliders() const { return by_type_[Rook] | by_type_[Queen]; }
  constexpr Square king(Color color) const { return lowest(pieces(color, King)); }
  constexpr PieceType type_at(Square square) const { return board_[square]; }
  constexpr Color color_at(Square square) const {
    return contains(by_color_[Black], square) ? Black : White;
  }
  constexpr Bitboard castling_rooks() const { return castling_rooks_; }
  // kNoSquare if the right on that side is lost.
  constexpr Square castling_rook(Color color, bool king_side) const {
    const Bitboard below_king = pieces(color, King) - 1;
    return lowest(castling_rooks_ & by_color_[color] & (king_side ? ~below_king : below_king));
  }
  constexpr bool may_castle(Color color, bool king_side) const {
    return castling_rook(color, king_side) != kNoSquare;
  }
  constexpr Square en_passant() const { return en_passant_; }
  constexpr int halfmove_clock() const { return halfmove_clock_; }
  constexpr int move_number() const { return move_number_; }
  // Equal for positions that are the same under the repetition rule.
  uint64_t key() const { return key_; }

  // How often this position stood earlier in its game; kept by Game.
  int repetitions() const { return repetitions_; }
  void set_repetitions(int repetitions) { repetitions_ = static_cast<uint8_t>(repetitions); }

  Bitboard attackers(Color color, Square square, Bitboard occupied) const {
    return by_color_[color] & ((pawn_attacks(~color, bit(square)) & by_type_[Pawn]) |
                               (knight_attacks(square) & by_type_[Knight]) |
                               (bishop_attacks(square, occupied) & diagonal_sliders()) |
                               (rook_attacks(square, occupied) & straight_sliders()) |
                               (king_attacks(square) & by_type_[King]));
  }
  bool in_check() const { return attackers(~mover_, king(mover_), occupied()) != 0; }
  bool is_capture(Move move) const {
    return contains(by_color_[~mover_], move.to()) || move.is_en_passant();
  }
  // The pawns that may legally take en passant.
  Bitboard en_passant_capturers() const {
    if (en_passant_ == kNoSquare) return 0;
    const Bitboard neighbours = pawn_attacks(~mover_, bit(en_passant_)) & pieces(mover_, Pawn);
    return neighbours == 0 ? 0 : legal_en_passant(neighbours);
  }
  // Bare kings with one knight, or with bishops that all stand on one colour.
  bool has_insufficient_material() const;
  // Whether the castling rights exist only in Chess960.
  bool needs_chess960() const;

 private:
  void remove(Color color, PieceType type, Square square);
  void set_castling_rooks(Bitboard rooks);
  void set_en_passant(Square square);
  Bitboard legal_en_passant(Bitboard neighbours) const;

  std::array<Bitboard, kPieceTypes> by_type_{};
  std::array<Bitboard, 2> by_color_{};
  std::array<PieceType, 64> board_;
  Bitboard castling_rooks_ = 0;
  uint64_t key_ = 0;
  uint16_t halfmove_clock_ = 0;
  uint16_t move_number_ = 1;
  uint8_t en_passant_ = kNoSquare;
  bool key_has_en_passant_ = false;
  uint8_t repetitions_ = 0;
  Color mover_ = White;
};

inline void Position::put(Color color, PieceType type, Square square) {
  by_type_[type] |= bit(square);
  by_color_[color] |= bit(square);
  board_[square] = type;
  key_ ^= kZobrist.piece[color][type][square];
}

inline void Position::remove(Color color, PieceType type, Square square) {
  by_type_[type] ^= bit(square);
  by_color_[color] ^= bit(square);
  board_[square] = NoPiece;
  key_ ^= kZobrist.piece[color][type][square];
}

inline void Position::set_castling_rooks(Bitboard rooks) {
  for (const Square square : Squares{rooks ^ castling_rooks_}) key_ ^= kZobrist.castling[square];
  castling_rooks_ = rooks;
}

// Only a capture that can really be made distinguishes two positions.
inline void Position::set_en_passant(Square square) {
  if (key_has_en_passant_) key_ ^= kZobrist.en_passant[en_passant_];
  en_passant_ = static_cast<uint8_t>(square);
  key_has_en_passant_ = square != kNoSquare && en_passant_capturers() != 0;
  if (key_has_en_passant_) key_ ^= kZobrist.en_passant[square];
}

inline void Position::play(Move move) {
  const Color us = mover_;
  const Square from = move.from();
  const Square to = move.to();
  const PieceType piece = move.piece();

  halfmove_clock_ = piece == Pawn ? 0 : halfmove_clock_ + 1;
  remove(us, piece, from);
  if (move.is_castling()) {
    remove(us, Rook, to);
    put(us, King, move.castled_king());
    put(us, Rook, move.castled_rook());
  } else {
    if (board_[to] != NoPiece) {
      remove(~us, board_[to], to);
      halfmove_clock_ = 0;
    } else if (move.is_en_passant()) {
      remove(~us, Pawn, to - pawn_step(us));
    }
    put(us, move.promotion() == NoPiece ? piece : move.promotion(), to);
  }

  const Bitboard spoiled = bit(to) | (piece == King ? rank_mask(own_rank(us, 0)) : bit(from));
  set_castling_rooks(castling_rooks_ & ~spoiled);
  move_number_ += us;
  mover_ = ~us;
  key_ ^= kZobrist.black;
  repetitions_ = 0;
  set_en_passant(piece == Pawn && (from ^ to) == 16 ? (from + to) / 2 : kNoSquare);
}

}  // namespace shahmat
