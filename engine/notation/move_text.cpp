#include "engine/notation/move_text.h"

#include <algorithm>
#include <array>

#include "base/decoding.h"
#include "base/error.h"
#include "base/typed_text.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"

namespace shahmat {
namespace {

// As much of the origin as tells the move from others of that piece type to that square.
std::string disambiguation(const Position& position, Move move) {
  Bitboard rivals = 0;
  for (const Move other : legal_moves_to(position, move.piece(), move.to())) {
    if (other != move && other.kind() == move.kind()) rivals |= bit(other.from());
  }
  std::string origin = square_name(move.from());
  if (rivals == 0) return "";
  if ((rivals & (kFileA << file_of(move.from()))) == 0) return origin.substr(0, 1);
  if ((rivals & rank_mask(rank_of(move.from()))) == 0) return origin.substr(1);
  return origin;
}

// What SAN says of a move.
struct WrittenMove {
  int kind = Pawn;
  Bitboard origins = ~Bitboard{0};
  Square to = kNoSquare;

  MoveList candidates(const Position& position) const {
    if (to == kNoSquare) return {};
    return legal_moves_to(position, Move(0, 0, kind).piece(), to);
  }
  bool fits(Move move) const {
    return (move.is_en_passant() ? Pawn : move.kind()) == kind && contains(origins, move.from());
  }
};

PieceType piece_of_letter(char capital) {
  return static_cast<PieceType>(std::ranges::find(kPieceLetters, capital) - kPieceLetters.begin());
}

// `text` has no marks. Nothing fits the result if it is not SAN.
WrittenMove understand_san(const Position& position, std::string_view text) {
  if (text == "OO" || text == "OOO")
    return {.kind = Move::kCastling, .to = position.castling_rook(position.mover(), text == "OO")};
  if (text.size() < 2) return {};
  WrittenMove written;
  if (const PieceType piece = piece_of_letter(text.front()); piece != NoPiece) {
    written.kind = piece;
    text.remove_prefix(1);
  }
  const bool by_pawn = written.kind == Pawn;
  if (by_pawn && text.back() > '9') {
    const PieceType promotion = piece_of_letter(static_cast<char>(text.back() & ~0x20));
    if (promotion < Knight || promotion > Queen) return {};
    written.kind = Move::promotion_to(promotion);
    text.remove_suffix(1);
  }
  if (text.size() < 2) return {};
  written.to = parse_square(text.substr(text.size() - 2));
  text.remove_suffix(2);
  if (by_pawn && text.empty()) written.origins = kFileA << file_of(written.to);
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'h') {
    written.origins &= kFileA << (text[0] - 'a');
    text.remove_prefix(1);
  }
  if (!text.empty() && text[0] >= '1' && text[0] <= '8') {
    written.origins &= rank_mask(text[0] - '1');
    text.remove_prefix(1);
  }
  return text.empty() ? written : WrittenMove{};
}

}  // namespace

std::string to_uci(Move move, bool chess960) {
  const bool standard_castling =
      move.is_castling() && file_of(move.from()) == 4 && contains(kFileA | kFileH, move.to());
  std::string text = square_name(move.from()) +
                     square_name(standard_castling && !chess960 ? move.castled_king() : move.to());
  if (move.promotion() != NoPiece) text += lower_case(kPieceLetters.substr(move.promotion(), 1));
  return text;
}

Move find_uci_move(const Position& position, std::string_view text) {
  const std::string lower = lower_case(text);
  const Square from = parse_square(lower.substr(0, 2));
  for (const Move move : legal_moves(position)) {
    if (move.from() == from && (to_uci(move, true) == lower || to_uci(move) == lower)) return move;
  }
  return Move::none();
}

std::string to_san(const Position& position, Move move) {
  std::string text;
  if (move.is_castling()) {
    text = move.to() > move.from() ? "O-O" : "O-O-O";
  } else {
    if (move.piece() != Pawn) {
      text = kPieceLetters[move.piece()] + disambiguation(position, move);
    } else if (position.is_capture(move)) {
      text = square_name(move.from()).substr(0, 1);
    }
    if (position.is_capture(move)) text += 'x';
    text += square_name(move.to());
    if (move.promotion() != NoPiece) text += {'=', kPieceLetters[move.promotion()]};
  }
  const Position next = position.after(move);
  if (next.in_check()) text += count_legal_moves(next) == 0 ? '#' : '+';
  return text;
}

std::string in_plain_notation(std::string_view text) {
  constexpr auto kPlain = std::to_array<Replacement>(
      {{"♔", "K"}, {"♕", "Q"}, {"♖", "R"},  {"♗", "B"},  {"♘", "N"},  {"♙", ""},   {"♚", "K"},
       {"♛", "Q"}, {"♜", "R"}, {"♝", "B"},  {"♞", "N"},  {"♟", ""},   {"×", "x"},  {"½", "1/2"},
       {"†", "+"}, {"‡", "#"}, {"‼", "!!"}, {"⁇", "??"}, {"⁉", "!?"}, {"⁈", "?!"}, {"±", ""},
       {"∓", ""},  {"⩲", ""},  {"⩱", ""},   {"∞", ""},   {"□", ""},   {"⨀", ""},   {"→", ""},
       {"↑", ""},  {"⇆", ""},  {"∆", ""},   {"⊕", ""}});
  return with_replacements(with_plain_punctuation(text), kPlain);
}

std::string without_move_marks(std::string_view text) {
  static constexpr auto kIsMark = [] {
    std::array<bool, 256> is_mark{};
    for (const unsigned char mark : std::string_view("x-=:+#!?/. \t\r\n")) is_mark[mark] = true;
    return is_mark;
  }();
  std::string bare;
  for (const char letter : text) {
    if (!kIsMark[static_cast<uint8_t>(letter)])
      bare += letter == '0' || letter == 'o' ? 'O' : letter;
  }
  if (bare.ends_with("ep")) bare.resize(bare.size() - 2);
  return bare;
}

Move parse_san(const Position& position, std::string_view text) {
  const std::string bare =
      is_ascii(text) ? without_move_marks(text) : without_move_marks(in_plain_notation(text));
  const WrittenMove written = understand_san(position, bare);

  Move found = Move::none();
  for (const Move move : written.candidates(position)) {
    if (!written.fits(move)) continue;
    if (found)
      throw InputError("the move ", in_quotes(text), " is ambiguous in ", to_fen(position));
    found = move;
  }
  if (!found) found = find_uci_move(position, bare);
  if (!found) throw InputError(in_quotes(text), " is not a legal move in ", to_fen(position));
  return found;
}

Game parse_game_line(std::span<const std::string_view> words) {
  const size_t moves_at = std::ranges::find(words, "moves") - words.begin();
  const bool from_fen = moves_at > 0 && words[0] == "fen";
  if (!from_fen && (moves_at != 1 || words[0] != "startpos")) {
    throw InputError("expected 'startpos' or 'fen F', then 'moves ...' if there are any");
  }
  if (words.size() - moves_at > kMaxGamePlies + 1)
    throw InputError("more than ", kMaxGamePlies, " moves");
  Game game(from_fen ? parse_fen(join(words.subspan(1, moves_at - 1))) : Position::standard());
  for (size_t i = moves_at + 1; i < words.size(); ++i) {
    const Move move = find_uci_move(game.position(), words[i]);
    if (!move)
      throw InputError(in_quotes(words[i]), " is not a legal move in ", to_fen(game.position()));
    game.play(move);
  }
  return game;
}

std::string to_game_line(const Game& game, bool chess960) {
  std::string line =
      "fen " + to_fen(game.start(), chess960 ? CastlingStyle::Shredder : CastlingStyle::XFen);
  if (!game.moves().empty()) line += " moves";
  for (const Move move : game.moves()) line += ' ' + to_uci(move, chess960);
  return line;
}

}  // namespace shahmat
