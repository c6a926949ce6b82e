#include "nn/encoding/squares.h"

#include <algorithm>

#include "nn/encoding/lc0_policy.h"

namespace shahmat {
namespace {

struct SquareCodes {
  std::array<uint8_t, 64> squares;
  uint8_t clock, repetitions;
};

constexpr int kCastlingRookCode = 13, kEnPassantCode = 15;

void encode_squares(History history, std::span<const Move> moves, void* record, void* outputs) {
  const Position& position = history.back();
  const int flip = position.mover() == White ? 0 : 56;
  SquareCodes codes{{},
                    static_cast<uint8_t>(std::min(position.halfmove_clock(), 100)),
                    static_cast<uint8_t>(std::min(position.repetitions(), 2))};
  for (const Square square : Squares{position.occupied()}) {
    const int is_theirs = position.color_at(square) == position.mover() ? 0 : 1;
    codes.squares[square ^ flip] = contains(position.castling_rooks(), square)
                                       ? kCastlingRookCode + is_theirs
                                       : 1 + position.type_at(square) + kPieceTypes * is_theirs;
  }
  if (std::ranges::any_of(moves, &Move::is_en_passant))
    codes.squares[position.en_passant() ^ flip] = kEnPassantCode;
  new (record) SquareCodes(codes);
  auto* output = static_cast<uint16_t*>(outputs);
  for (const Move move : moves) *output++ = policy_output(move, position.mover());
}

}  // namespace

const Encoder& squares_encoder() {
  using Array = Encoder::Array;
  static const Encoder encoder{
      .name = "squares-1",
      .position_bytes = sizeof(SquareCodes),
      .move_bytes = sizeof(uint16_t),
      .arrays = {{"squares", Array::OfPosition, Array::Uint8, 0, 64},
                 {"clock", Array::OfPosition, Array::Uint8, offsetof(SquareCodes, clock)},
                 {"repetitions", Array::OfPosition, Array::Uint8,
                  offsetof(SquareCodes, repetitions)},
                 {"policy_output", Array::OfMove, Array::Int16}},
      .encode = encode_squares};
  return encoder;
}

}  // namespace shahmat
