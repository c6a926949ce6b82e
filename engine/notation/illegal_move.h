#pragma once

#include <string_view>

#include "engine/board/position.h"

// What a move that someone tried means, or else why the rules refuse it.
namespace shahmat {

// From the least to the most telling: a text that fits several pieces gets the last that applies.
enum class Refusal : uint8_t {
  None,
  Unreadable,
  NoPiece,
  OpponentsPiece,
  CannotReach,
  PawnTakesNothing,
  PawnStepsTwiceLate,
  Blocked,
  PawnBlocked,
  OwnPiece,
  EnPassantPassed,
  CastlingWithoutRook,
  CastlingRightLost,
  CastlingBlocked,
  CastlingOutOfCheck,
  CastlingThroughCheck,
  CastlingIntoCheck,
  KingIntoCheck,
  StillInCheck,
  ExposesKing,
  NeedsPromotion,
  Ambiguous,
};
std::string_view name_of(Refusal refusal);

struct Verdict {
  Refusal refusal = Refusal::None;
  PieceType piece = NoPiece;  // that was to move
  Bitboard culprits = 0;      // the pieces that attack, or stand in the way
  Move move = Move::none();   // if it is legal
};

// The text is in SAN or UCI's notation. A king's move onto its rook, or to where it would stand
// after castling, is taken for castling, unless it is an ordinary step.
Verdict judge_move(const Position& position, std::string_view text, bool chess960 = false);

}  // namespace shahmat
