#pragma once

#include "nn/families/pieces/piece_inputs.h"
#include "nn/families/sparse/inputs/lookups.h"

// Fills in what the records have besides the sparse network's features.
namespace shahmat::pieces {

// 64 for none, as std::countr_zero gives. The compiler turns that one's loops back into branches.
SHAHMAT_DEVICE int first_of(uint64_t set) { return count(~set & (set - 1)); }

// Bit i of row j becomes bit j of row i, in each half of the rows by itself.
SHAHMAT_DEVICE void transpose_halves(std::array<uint64_t, kMaxTokens>& rows) {
  uint64_t mask = 0x0000FFFF0000FFFF;
  SHAHMAT_ALWAYS_UNROLL
  for (size_t step = 16; step > 0; step /= 2) {
    for (size_t block = 0; block < kMaxTokens; block += 2 * step) {
      for (size_t i = block; i < block + step; ++i) {
        const uint64_t moved = (rows[i] >> step ^ rows[i + step]) & mask;
        rows[i + step] ^= moved;
        rows[i] ^= moved << step;
      }
    }
    mask ^= mask << step / 2;
  }
}

// Its loops are of fixed lengths where a branch could not be predicted.
class Tokens {
 public:
  SHAHMAT_DEVICE Tokens(const Position& position, const std::array<Bitboard, 64>& attacks,
                        PositionRecord& record)
      : position_(position),
        record_(record),
        us_(position.mover()),
        flip_(sparse::view_of(position)) {
    const Bitboard king = position.pieces(~us_, King);
    record.tokens = number(position.pieces(us_), 64,
                           number(position.pieces(~us_) ^ king, 0, number(king, 0, 0)));
    for (size_t token = 0; token < record.tokens; ++token) {
      holders_[token] = attacks[record.places[token] % 64 ^ flip_];
      record.attacks[token] = tokens_in(holders_[token] & position.occupied());
    }
    transpose_halves(holders_);
  }

  SHAHMAT_DEVICE void sort_facts(const sparse::FeatureRows& features,
                                 std::span<const uint8_t> owners) const {
    for (size_t token = 0; token < record_.tokens; ++token) record_.facts[token] = {};
    std::array<uint8_t, kNoSquare + 1> counts{};
    for (size_t i = 0; i < features.inputs.size(); ++i) {
      uint16_t* rows = owners[i] == kNoSquare ? record_.context.data()
                                              : record_.facts[token_at_[owners[i]]].data();
      rows[counts[owners[i]]++] = features.inputs[i];
    }
  }

  // If there are too many, those left out are the pieces that it will guard.
  SHAHMAT_DEVICE void link(Move move, Bitboard attacks, MoveRecord& record) const {
    const Square from = move.from();
    const Square to = move.is_castling() ? move.castled_king() : move.to();
    if (move.is_castling()) attacks = sparse::computed::king_attacks(to);
    const Square victim = move.is_en_passant() ? to - pawn_step(us_) : to;
    const Bitboard others = position_.occupied() ^ bit(from);
    const PieceType becomes = move.promotion() == NoPiece ? move.piece() : move.promotion();
    record.destination = sparse::kMoveClasses + becomes * 64 + (move.to() ^ flip_);
    record.links[0] = token_at_[from] * kRoles + Mover;
    record.links[1] =
        contains(position_.pieces(~us_), victim) ? token_at_[victim] * kRoles + Victim : 0;
    uint64_t rest = (static_cast<uint32_t>(holders_[to % 32] >> (to & 32)) & ~token_bit_[from]) |
                    uint64_t{tokens_in(attacks & others)} << 32;
    for (size_t i = 2; i < kLinks; ++i, rest &= rest - 1)
      record.links[i] = sparse::looked_up<link_of_bit>(first_of(rest));
  }

 private:
  static constexpr uint8_t link_of_bit(unsigned i) {
    return i < 2 * kMaxTokens ? i % kMaxTokens * kRoles + (i < kMaxTokens ? Holder : Target) : 0;
  }

  // In the order of the squares as the mover sees them, so that a mirrored position has the same
  // tokens. Returns the next number.
  SHAHMAT_DEVICE uint16_t number(Bitboard pieces, int side, uint16_t token) {
    Bitboard seen = 0;
    for (const Square square : Squares{pieces}) seen |= bit(square ^ flip_);
    for (const Square place : Squares{seen}) {
      record_.places[token] = place + side;
      token_bit_[place ^ flip_] = 1U << token;
      token_at_[place ^ flip_] = token++;
    }
    return token;
  }

  // No piece attacks more than eight others.
  SHAHMAT_DEVICE uint32_t tokens_in(Bitboard squares) const {
    uint32_t tokens = 0;
    for (int i = 0; i < 8; ++i, squares &= squares - 1) tokens |= token_bit_[first_of(squares)];
    return tokens;
  }

  const Position& position_;
  PositionRecord& record_;
  Color us_;
  int flip_;
  std::array<uint8_t, 64> token_at_{};
  std::array<uint32_t, 65> token_bit_{};
  // A bit for each token that attacks a square: the low halves for the first 32 squares.
  std::array<uint64_t, kMaxTokens> holders_{};
};

}  // namespace shahmat::pieces
