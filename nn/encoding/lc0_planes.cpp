#include "nn/encoding/lc0_planes.h"

#include "nn/encoding/lc0_policy.h"

namespace shahmat {
namespace {

constexpr Bitboard filled_if(bool condition) { return condition ? ~Bitboard{0} : 0; }

void encode_slot(const Position& position, Color us, bool invented, Bitboard* planes) {
  for (const Color color : {us, ~us}) {
    for (int type = Pawn; type <= King; ++type) {
      Bitboard pieces = position.pieces(color, static_cast<PieceType>(type));
      // The one thing known of the past: a pawn that has just stepped twice was at home.
      if (invented && type == Pawn && color != position.mover() &&
          position.en_passant() != kNoSquare) {
        pieces ^= bit(position.en_passant() - 8) | bit(position.en_passant() + 8);
      }
      *planes++ = us == White ? pieces : flip_ranks(pieces);
    }
  }
  *planes = filled_if(!invented && position.repetitions() > 0);
}

void encode_for_lc0(History history, std::span<const Move> moves, void* position, void* outputs) {
  new (position) PackedPlanes(encode_planes(history));
  const Color mover = history.back().mover();
  auto* output = static_cast<uint16_t*>(outputs);
  for (const Move move : moves) *output++ = policy_output(move, mover);
}

}  // namespace

const Encoder& lc0_encoder() {
  using Array = Encoder::Array;
  static const Encoder encoder{
      .name = "lc0-classical-112",
      .position_bytes = sizeof(PackedPlanes),
      .move_bytes = sizeof(uint16_t),
      .arrays = {{"planes", Array::OfPosition, Array::Int64, 0, kInputPlanes},
                 {"clock", Array::OfPosition, Array::Int64, offsetof(PackedPlanes, halfmove_clock)},
                 {"policy_output", Array::OfMove, Array::Int16}},
      .encode = encode_for_lc0,
      .history_length = kHistorySlots};
  return encoder;
}

PackedPlanes encode_planes(History history, HistoryFill fill) {
  static const uint64_t standard_key = Position::standard().key();
  const Position& now = history.back();
  const Color us = now.mover();
  PackedPlanes packed{{}, now.halfmove_clock()};
  for (size_t slot = 0; slot < kHistorySlots; ++slot) {
    const bool invented = slot >= history.size();
    if (invented && history.front().key() == standard_key) break;
    if (invented && fill == HistoryFill::No &&
        (slot > history.size() || history.front().en_passant() == kNoSquare))
      break;
    encode_slot(invented ? history.front() : history[history.size() - 1 - slot], us, invented,
                &packed.planes[slot * kPlanesPerSlot]);
  }
  size_t plane = kHistoryPlanes;
  for (const Color color : {us, ~us}) {
    for (const bool king_side : {false, true})
      packed.planes[plane++] = filled_if(now.may_castle(color, king_side));
  }
  packed.planes[plane] = filled_if(us == Black);
  packed.planes[kClockPlane] = packed.planes[kInputPlanes - 1] = filled_if(true);
  return packed;
}

}  // namespace shahmat
