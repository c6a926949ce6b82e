#include "engine/notation/illegal_move.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn_words.h"

namespace shahmat {
namespace {

Verdict judge_castling(const Position& position, bool king_side) {
  const Color us = position.mover();
  const Square king = position.king(us);
  if (!position.may_castle(us, king_side)) {
    for (const Square rook : Squares{position.pieces(us, Rook)}) {
      if (rank_of(rook) == own_rank(us, 0) && (file_of(rook) > file_of(king)) == king_side)
        return {Refusal::CastlingRightLost, King};
    }
    return {Refusal::CastlingWithoutRook, King};
  }
  const Move move(king, position.castling_rook(us, king_side), Move::kCastling);
  const Bitboard others = position.occupied() & ~bit(king) & ~bit(move.to());
  const Bitboard crossed = between(king, move.castled_king());
  const Bitboard needed = crossed | bit(move.castled_king()) | bit(move.castled_rook()) |
                          between(move.to(), move.castled_rook());
  if ((needed & others) != 0) return {Refusal::CastlingBlocked, King, needed & others};
  if (position.in_check())
    return {Refusal::CastlingOutOfCheck, King, position.attackers(~us, king, position.occupied())};
  Bitboard attackers = 0;
  for (const Square square : Squares{crossed}) attackers |= position.attackers(~us, square, others);
  if (attackers != 0) return {Refusal::CastlingThroughCheck, King, attackers};
  attackers = position.attackers(~us, move.castled_king(), others);
  if (attackers != 0) return {Refusal::CastlingIntoCheck, King, attackers};
  return {Refusal::None, King, 0, move};
}

// Whether a pawn could go there if its king did not matter.
Verdict judge_pawn_path(const Position& position, Square from, Square to) {
  const Color us = position.mover();
  const int step = pawn_step(us);
  if (contains(pawn_attacks(us, bit(from)), to)) {
    if (contains(position.occupied(), to) || to == position.en_passant()) return {};
    if (rank_of(from) == own_rank(us, 4) && contains(position.pieces(~us, Pawn), to - step))
      return {Refusal::EnPassantPassed, Pawn, bit(to - step)};
    return {Refusal::PawnTakesNothing, Pawn};
  }
  if (to != from + step && to != from + 2 * step) return {Refusal::CannotReach, Pawn};
  if (to != from + step && rank_of(from) != own_rank(us, 1))
    return {Refusal::PawnStepsTwiceLate, Pawn};
  const Bitboard blockers = (between(from, to) | bit(to)) & position.occupied();
  return {blockers != 0 ? Refusal::PawnBlocked : Refusal::None, Pawn, blockers};
}

Verdict judge_piece_path(const Position& position, Square from, Square to) {
  const PieceType type = position.type_at(from);
  const std::array<Bitboard, kPieceTypes> reach{0,
                                                knight_attacks(from),
                                                diagonals(from),
                                                straights(from),
                                                diagonals(from) | straights(from),
                                                king_attacks(from)};
  if (!contains(reach[type], to)) return {Refusal::CannotReach, type};
  const Bitboard blockers = between(from, to) & position.occupied();
  return {blockers != 0 ? Refusal::Blocked : Refusal::None, type, blockers};
}

bool means_castling(const Position& position, Square from, Square to, bool chess960) {
  const Color us = position.mover();
  if (from != position.king(us) || rank_of(from) != own_rank(us, 0) || rank_of(to) != rank_of(from))
    return false;
  if (contains(position.castling_rooks(), to)) return true;
  const bool is_step = std::abs(to - from) <= 1;
  if (contains(position.pieces(us, Rook), to)) return chess960 || !is_step;
  const bool is_castled_square = file_of(to) == (to > from ? 6 : 2);
  return is_castled_square && !is_step && (chess960 || file_of(from) == 4);
}

Verdict judge_squares(const Position& position, Square from, Square to, bool chess960) {
  const Color us = position.mover();
  const PieceType type = position.type_at(from);
  if (type == NoPiece) return {Refusal::NoPiece};
  if (position.color_at(from) != us) return {Refusal::OpponentsPiece, type};
  if (means_castling(position, from, to, chess960)) {
    const Verdict verdict = judge_castling(position, to > from);
    // The right on that side may be another rook's.
    const bool other_rook = contains(position.pieces(us, Rook) & ~position.castling_rooks(), to);
    return verdict.move && other_rook ? Verdict{Refusal::CastlingRightLost, King} : verdict;
  }
  const Verdict path =
      type == Pawn ? judge_pawn_path(position, from, to) : judge_piece_path(position, from, to);
  if (path.refusal != Refusal::None) return path;
  if (contains(position.pieces(us), to)) return {Refusal::OwnPiece, type, bit(to)};

  const bool en_passant = type == Pawn && to == position.en_passant();
  const Move move(from, to, en_passant ? Move::kEnPassant : int{type});
  const Position after = position.after(move);
  const Bitboard attackers = after.attackers(~us, after.king(us), after.occupied());
  if (attackers != 0) {
    if (type == King) return {Refusal::KingIntoCheck, type, attackers};
    return {position.in_check() ? Refusal::StillInCheck : Refusal::ExposesKing, type, attackers};
  }
  if (type == Pawn && rank_of(to) == own_rank(us, 7)) return {Refusal::NeedsPromotion, Pawn};
  return {Refusal::None, type, 0, move};
}

// `text` has no punctuation, and is no legal move's SAN.
Verdict judge_text(const Position& position, std::string_view text, bool chess960) {
  if (text == "OO" || text == "OOO") return judge_castling(position, text == "OO");
  if (text.size() > 2 && lower_case(text).find_last_of("nbrq") == text.size() - 1)
    text.remove_suffix(1);
  const Square to = parse_square(text.substr(std::max<size_t>(text.size(), 2) - 2));
  if (to == kNoSquare) return {Refusal::Unreadable};
  text.remove_suffix(2);
  if (const Square from = parse_square(text); from != kNoSquare)
    return judge_squares(position, from, to, chess960);

  const size_t letter = text.empty() ? std::string_view::npos : kPieceLetters.find(text[0]);
  const PieceType type = letter == std::string_view::npos ? Pawn : static_cast<PieceType>(letter);
  if (letter != std::string_view::npos) text.remove_prefix(1);
  if (text.size() > 2 || text.find_first_not_of("abcdefgh12345678") != std::string_view::npos)
    return {Refusal::Unreadable};
  const std::string origin(type == Pawn && text.empty() ? square_name(to).substr(0, 1) : text);
  Verdict best{Refusal::NoPiece, type};
  int legal = 0;
  for (const Square from : Squares{position.pieces(position.mover(), type)}) {
    if (square_name(from).find(origin) == std::string::npos) continue;
    const Verdict verdict = judge_squares(position, from, to, chess960);
    if (verdict.move && ++legal > 1) return {Refusal::Ambiguous, type};
    if (verdict.move || (!best.move && verdict.refusal > best.refusal)) best = verdict;
  }
  return best;
}

Move find_san_move(const Position& position, std::string_view text) {
  try {
    return parse_san(position, text);
  } catch (const InputError&) {
    return Move::none();
  }
}

}  // namespace

std::string_view name_of(Refusal refusal) {
  constexpr std::array<std::string_view, static_cast<size_t>(Refusal::Ambiguous) + 1> kNames{
      "",
      "unreadable",
      "no_piece",
      "opponents_piece",
      "cannot_reach",
      "pawn_takes_nothing",
      "pawn_steps_twice_late",
      "blocked",
      "pawn_blocked",
      "own_piece",
      "en_passant_passed",
      "castling_without_rook",
      "castling_right_lost",
      "castling_blocked",
      "castling_out_of_check",
      "castling_through_check",
      "castling_into_check",
      "king_into_check",
      "still_in_check",
      "exposes_king",
      "needs_promotion",
      "ambiguous"};
  return kNames[static_cast<size_t>(refusal)];
}

Verdict judge_move(const Position& position, std::string_view text, bool chess960) {
  const std::string bare = without_move_marks(trim(text));
  // People type nf3. A small b is a pawn's file first, and a bishop only if that fails,
  // though never in b2c3, which names two squares.
  std::string capital = bare;
  const bool names_squares = bare.size() > 2 && parse_square(bare.substr(0, 2)) != kNoSquare;
  if (!bare.empty() && !names_squares &&
      std::string_view("nbrqk").find(bare[0]) != std::string_view::npos)
    capital[0] = static_cast<char>(bare[0] - 'a' + 'A');
  for (const std::string& spelling : {bare, capital, lower_case(bare)}) {
    if (const Move move = find_san_move(position, spelling))
      return {Refusal::None, move.piece(), 0, move};
  }
  Verdict verdict = judge_text(position, bare.starts_with('b') ? bare : capital, chess960);
  // What is left over, such as the Q of e4Q, makes it no move at all.
  const bool castles = verdict.move && verdict.move.is_castling() && pgn::is_digit(bare.back());
  if (verdict.move && !castles) verdict = {Refusal::Unreadable};
  return verdict;
}

}  // namespace shahmat
