#pragma once

#include <array>

#include "nn/encoder.h"

namespace shahmat {

constexpr int kInputPlanes = 112;
constexpr int kHistorySlots = 8;
constexpr int kPlanesPerSlot = 13;
constexpr int kHistoryPlanes = kHistorySlots * kPlanesPerSlot;
constexpr int kClockPlane = 109;
// Our networks see the half-move clock divided by this; Lc0's files have it folded into the stem.
constexpr float kClockScale = 99;

// Lc0's input format 1, a bitboard a plane. Every set bit stands for 1, but in the clock's plane.
struct PackedPlanes {
  std::array<Bitboard, kInputPlanes> planes;
  int64_t halfmove_clock;
};

// What stands for the positions before the first known one, by Lc0's names for it.
enum class HistoryFill : uint8_t {
  FenOnly,  // as in its play: copies of the first, unless that is the standard start
  No,       // as in its records: nothing, but for the position before a pawn's double step
};

PackedPlanes encode_planes(History history, HistoryFill fill = HistoryFill::FenOnly);

// A PackedPlanes for each position, and a policy_output() for each move.
const Encoder& lc0_encoder();

}  // namespace shahmat
