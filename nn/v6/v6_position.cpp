#include "nn/v6/v6_position.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"

namespace shahmat::v6 {
namespace {

// Castling rights are a bit each: 2 * colour + 1 if on the king's side.
constexpr unsigned kAllRights = 15;

Color mover_of(const Record& record) { return record.black_to_move != 0 ? Black : White; }

Bitboard pieces_in(const Record& record, int slot, Color color, int type) {
  const Color us = mover_of(record);
  const Bitboard set =
      mirror_files(record.planes[slot * kPlanesPerSlot + (color == us ? 0 : kPieceTypes) + type]);
  return us == White ? set : flip_ranks(set);
}

bool has_pieces_of(const Record& record, int slot, const Position& position) {
  for (const Color color : {White, Black}) {
    for (int type = Pawn; type <= King; ++type) {
      if (pieces_in(record, slot, color, type) !=
          position.pieces(color, static_cast<PieceType>(type)))
        return false;
    }
  }
  return true;
}

unsigned rights_of(const Record& record) {
  unsigned rights = 0;
  for (unsigned i = 0; i < 4; ++i) {
    if (record.castling[i] != 0) rights |= 1U << (i ^ 2U * mover_of(record));
  }
  return rights;
}

// A right is taken to be the outermost rook's, since the record does not say. Nothing if there is
// no such rook.
std::optional<Bitboard> castling_rooks(const Position& position, unsigned rights) {
  Bitboard rooks = 0;
  for (const int right : Squares{rights}) {
    const auto color = static_cast<Color>(right / 2);
    const Bitboard rank = rank_mask(own_rank(color, 0));
    const Bitboard king = position.pieces(color, King) & rank;
    const Bitboard side =
        position.pieces(color, Rook) & rank & (right % 2 == 1 ? ~(king - 1) : king - 1);
    if (king == 0 || side == 0) return std::nullopt;
    rooks |= bit(right % 2 == 1 ? highest(side) : lowest(side));
  }
  return rooks;
}

Square en_passant_in(const Record& record, int slot, Color mover) {
  if (slot + 1 == kHistorySlots) return kNoSquare;
  const Bitboard now = pieces_in(record, slot, ~mover, Pawn);
  const Bitboard moved = now ^ pieces_in(record, slot + 1, ~mover, Pawn);
  for (const Square passed : Squares{rank_mask(own_rank(mover, 5))}) {
    if (moved == (bit(passed - 8) | bit(passed + 8)) &&
        (moved & now) == bit(passed - pawn_step(mover)) &&
        pieces_in(record, slot + 1, mover, King) != 0)
      return passed;
  }
  return kNoSquare;
}

Position pieces_of(const Record& record, int slot) {
  Position position;
  for (const Color color : {White, Black}) {
    for (int type = Pawn; type <= King; ++type) {
      const Bitboard set = pieces_in(record, slot, color, type);
      if ((set & position.occupied()) != 0) throw InputError("two pieces stand on one square");
      for (const Square square : Squares{set})
        position.put(color, static_cast<PieceType>(type), square);
    }
    if (count(position.pieces(color, King)) != 1)
      throw InputError("a side has no king, or several");
  }
  return position;
}

// The FEN reader is what knows which positions can arise.
Position checked(Position position, const PositionState& state) {
  position.set_state(state);
  return parse_fen(to_fen(position, CastlingStyle::Shredder));
}

// Finds the moves from a slot to the record's own position.
std::optional<Game> game_from(const Record& record, int slot, const Position& pieces,
                              unsigned rights) {
  const Color mover = slot % 2 == 0 ? mover_of(record) : ~mover_of(record);
  const std::optional<Bitboard> rooks = castling_rooks(pieces, rights);
  if (!rooks) return std::nullopt;
  Game game(checked(pieces, {.mover = mover,
                             .castling_rooks = *rooks,
                             .en_passant = en_passant_in(record, slot, mover),
                             .halfmove_clock = std::max(record.halfmove_clock - slot, 0)}));
  while (slot-- > 0) {
    const MoveList moves = legal_moves(game.position());
    const auto* move = std::ranges::find_if(moves, [&](Move candidate) {
      return has_pieces_of(record, slot, game.position().after(candidate));
    });
    if (move == moves.end()) return std::nullopt;
    game.play(*move);
  }
  if (!shows(record, game.position()) || game.position().halfmove_clock() != record.halfmove_clock)
    return std::nullopt;
  return game;
}

// Earlier rights are not recorded: the fewest that explain the moves are taken.
std::optional<Game> game_from(const Record& record, int slot) {
  const Position pieces = pieces_of(record, slot);
  if (has_pieces_of(record, slot, Position::standard())) {
    if (auto game = game_from(record, slot, pieces, kAllRights)) return game;
  }
  for (unsigned lost = 0; lost <= kAllRights; ++lost) {
    if ((lost & rights_of(record)) != 0) continue;
    if (auto game = game_from(record, slot, pieces, rights_of(record) | lost)) return game;
  }
  return std::nullopt;
}

}  // namespace

bool shows(const Record& record, const Position& position) {
  unsigned rights = 0;
  for (unsigned right = 0; right < 4; ++right) {
    if (position.may_castle(static_cast<Color>(right / 2), right % 2 == 1)) rights |= 1U << right;
  }
  return position.mover() == mover_of(record) && rights == rights_of(record) &&
         has_pieces_of(record, 0, position);
}

Game game_up_to(const Record& record) {
  for (int slot = kHistorySlots - 1; slot >= 0; --slot) {
    if (slot > 0 && pieces_in(record, slot, White, King) == 0) continue;
    try {
      if (auto game = game_from(record, slot)) return *game;
    } catch (const InputError&) {
      if (slot == 0) throw;  // an older slot may be one that Lc0 invented
    }
  }
  throw InputError("a castling right has no rook");
}

}  // namespace shahmat::v6
