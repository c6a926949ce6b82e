#pragma once

#include <string>
#include <string_view>

#include "engine/board/position.h"

namespace shahmat {

enum class CastlingStyle : uint8_t {
  XFen,      // KQkq, and a file letter only for an inner rook; plain FEN in standard chess
  Shredder,  // always file letters
};

// Reads FEN, X-FEN and Shredder-FEN, in quotes or not; the two counters may be left out, or given
// by EPD's hmvc and fmvn. Throws InputError, with the reason, for bad text and for a position that
// cannot arise.
Position parse_fen(std::string_view fen);

// The same, but whatever follows the position is taken for EPD's operations.
Position parse_epd(std::string_view line);

std::string to_fen(const Position& position, CastlingStyle style = CastlingStyle::XFen);

std::string square_name(Square square);
// kNoSquare if the text is not a square.
Square parse_square(std::string_view text);

constexpr std::string_view kPieceLetters = "PNBRQK";

}  // namespace shahmat
