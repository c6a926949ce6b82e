#include "engine/notation/fen.h"

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/typed_text.h"

namespace shahmat {
namespace {

std::string_view color_name(Color color) { return color == White ? "White" : "Black"; }
Color color_of_letter(char letter) { return letter >= 'a' && letter <= 'z' ? Black : White; }
char upper(char letter) { return static_cast<char>(std::toupper(static_cast<uint8_t>(letter))); }
char in_case_of(Color color, char capital) {
  return color == White ? capital : static_cast<char>(capital - 'A' + 'a');
}

Position parse_board(std::string_view field) {
  const auto rows = split(field, '/');
  if (rows.size() != 8) throw InputError("the board has ", rows.size(), " ranks, not 8");
  Position position;
  for (int rank = 7; rank >= 0; --rank) {
    int file = 0;
    for (const char letter : rows[7 - rank]) {
      if (letter >= '1' && letter <= '8') {
        file += letter - '0';
        continue;
      }
      const size_t type = kPieceLetters.find(upper(letter));
      if (type == std::string_view::npos)
        throw InputError(in_quotes({&letter, 1}), " is not a piece");
      if (file < 8)
        position.put(color_of_letter(letter), static_cast<PieceType>(type), square_at(file, rank));
      ++file;
    }
    if (file != 8) throw InputError("rank ", rank + 1, " has ", file, " squares, not 8");
  }
  return position;
}

void check_material(const Position& position, Color color) {
  const auto number = [&](PieceType type) { return count(position.pieces(color, type)); };
  if (number(King) != 1)
    throw InputError(color_name(color), " has ", number(King), " kings, not 1");
  if ((position.pieces(color, Pawn) & (rank_mask(0) | rank_mask(7))) != 0) {
    throw InputError(color_name(color), " has a pawn on the first or last rank");
  }
  int pawns_used = number(Pawn) + std::max(number(Queen) - 1, 0);
  for (const PieceType type : {Knight, Bishop, Rook}) pawns_used += std::max(number(type) - 2, 0);
  if (pawns_used > 8)
    throw InputError(color_name(color), " has more than 8 pawns and promoted pieces");
}

// The rooks on the back rank on one side of the king, if the king is there too.
Bitboard rooks_beside_king(const Position& position, Color color, bool king_side) {
  const Bitboard back_rank = rank_mask(own_rank(color, 0));
  const Bitboard king = position.pieces(color, King);
  if ((king & back_rank) == 0) return 0;
  return position.pieces(color, Rook) & back_rank & (king_side ? ~(king - 1) : king - 1);
}

Square outermost(Bitboard rooks, bool king_side) {
  return king_side ? highest(rooks) : lowest(rooks);
}

Bitboard parse_castling(const Position& position, std::string_view field) {
  Bitboard rights = 0;
  if (field == "-") return rights;
  for (const char letter : field) {
    const Color color = color_of_letter(letter);
    const char capital = upper(letter);
    const bool by_file = capital >= 'A' && capital <= 'H';
    if (!by_file && capital != 'K' && capital != 'Q') {
      throw InputError("the castling field ", in_quotes(field),
                       " may hold only KQkq, file letters or -");
    }
    const bool king_side = by_file ? capital - 'A' > file_of(position.king(color)) : capital == 'K';
    const Bitboard side = rooks_beside_king(position, color, king_side);
    const Bitboard rooks = by_file ? side & (kFileA << (capital - 'A')) : side;
    if (rooks == 0) {
      throw InputError("the castling field has '", letter, "', but ", color_name(color),
                       " has no king and rook placed for it");
    }
    rights |= bit(outermost(rooks, king_side));
    if (several(rights & side)) {
      throw InputError("the castling field gives ", color_name(color), " two rooks on one side");
    }
  }
  return rights;
}

Square parse_en_passant(const Position& position, Color mover, std::string_view field) {
  if (field == "-") return kNoSquare;
  const Square square = parse_square(field);
  if (square == kNoSquare)
    throw InputError("the en passant field ", in_quotes(field), " is not a square");
  if (rank_of(square) != own_rank(mover, 5) ||
      !contains(position.pieces(~mover, Pawn), square - pawn_step(mover)) ||
      (position.occupied() & (bit(square) | bit(square + pawn_step(mover)))) != 0) {
    throw InputError("the en passant field says ", field, ", but no pawn has just passed it");
  }
  return square;
}

int parse_counter(std::string_view field, std::string_view name) {
  const int value = parse_number<int>(field).value_or(-1);
  if (value < 0 || value > Position::kMaxCounter) {
    throw InputError("the ", name, " ", in_quotes(field), " is not a number from 0 to ",
                     Position::kMaxCounter);
  }
  return value;
}

void check_checks(const Position& position) {
  const Color us = position.mover();
  if (position.attackers(us, position.king(~us), position.occupied()) != 0) {
    throw InputError(color_name(~us), " is in check, but it is ", color_name(us), "'s move");
  }
  if (count(position.attackers(~us, position.king(us), position.occupied())) > 2) {
    throw InputError(color_name(us), " is in check from more than two pieces");
  }
}

Position parse_fields(std::span<const std::string_view> fields) {
  if (fields.size() < 4 || fields.size() > 6)
    throw InputError("it needs 4 to 6 fields and has ", fields.size());
  Position position = parse_board(fields[0]);
  check_material(position, White);
  check_material(position, Black);
  const std::string mover = lower_case(fields[1]);
  if (mover != "w" && mover != "b") {
    throw InputError("the side to move is ", in_quotes(fields[1]), ", not w or b");
  }
  PositionState state;
  state.mover = mover == "w" ? White : Black;
  state.castling_rooks = parse_castling(position, fields[2]);
  state.en_passant = parse_en_passant(position, state.mover, fields[3]);
  if (fields.size() > 4) state.halfmove_clock = parse_counter(fields[4], "half-move clock");
  if (fields.size() > 5) state.move_number = std::max(1, parse_counter(fields[5], "move number"));
  position.set_state(state);
  check_checks(position);
  return position;
}

std::string castling_field(const Position& position, CastlingStyle style) {
  std::string field;
  for (const Color color : {White, Black}) {
    for (const bool king_side : {true, false}) {
      const Bitboard side = rooks_beside_king(position, color, king_side);
      for (const Square rook : Squares{side & position.castling_rooks()}) {
        const bool by_side = style == CastlingStyle::XFen && rook == outermost(side, king_side);
        const char side_letter = king_side ? 'K' : 'Q';
        field += in_case_of(color, by_side ? side_letter : static_cast<char>('A' + file_of(rook)));
      }
    }
  }
  return field.empty() ? "-" : field;
}

Position parse_plain_fen(std::string_view fen) {
  try {
    return parse_fields(split_words(fen));
  } catch (const InputError& error) {
    throw InputError("bad FEN ", in_quotes(trim(fen)), ": ", error.what());
  }
}

// Without what comes along when it is copied: quotes, a PGN tag's brackets, a label.
std::string without_wrapping(std::string_view typed) {
  const std::string plain = with_plain_punctuation(typed);
  std::string_view text = unquoted(plain);
  if (text.starts_with('[') && text.ends_with(']')) text = trim(text.substr(1, text.size() - 2));
  if (const std::string label = lower_case(text.substr(0, 4)); label == "fen " || label == "fen:")
    text.remove_prefix(4);
  return std::string(unquoted(text));
}

bool has_operations(std::string_view text) {
  constexpr std::array<std::string_view, 5> kUsual{"bm", "am", "id", "hmvc", "fmvn"};
  const auto words = split_words(text);
  return text.find(';') != std::string_view::npos ||
         std::ranges::find_first_of(words, kUsual) != words.end();
}

Position parse_plain_epd(std::string_view line) {
  std::string spaced;  // without quoted operands, and with each semicolon as a word
  bool quoted = false;
  for (const char letter : line) {
    quoted = quoted != (letter == '"');
    if (!quoted) spaced += letter == ';' ? std::string(" ; ") : std::string(1, letter);
  }
  const auto words = split_words(spaced);
  if (words.size() <= 4) return parse_plain_fen(line);

  std::vector<std::string_view> fields{words[0], words[1], words[2], words[3], "0", "1"};
  size_t first = 4;
  for (; first < std::min<size_t>(words.size(), 6) && parse_number<int64_t>(words[first]);
       ++first) {
    fields[first] = words[first];
  }
  for (size_t i = first; i + 1 < words.size(); ++i) {
    if (i != first && words[i - 1] != ";") continue;
    if (words[i] == "hmvc") fields[4] = words[i + 1];
    if (words[i] == "fmvn") fields[5] = words[i + 1];
  }
  return parse_plain_fen(join(fields));
}

}  // namespace

Position parse_fen(std::string_view fen) {
  const std::string text = without_wrapping(fen);
  return has_operations(text) ? parse_plain_epd(text) : parse_plain_fen(text);
}

Position parse_epd(std::string_view line) { return parse_plain_epd(without_wrapping(line)); }

std::string to_fen(const Position& position, CastlingStyle style) {
  std::string board;
  for (int rank = 7; rank >= 0; --rank) {
    for (int file = 0; file < 8; ++file) {
      const Square square = square_at(file, rank);
      if (position.type_at(square) != NoPiece) {
        board += in_case_of(position.color_at(square), kPieceLetters[position.type_at(square)]);
      } else if (file > 0 && position.type_at(square - 1) == NoPiece) {
        ++board.back();
      } else {
        board += '1';
      }
    }
    if (rank > 0) board += '/';
  }
  return concat(board, position.mover() == White ? " w " : " b ", castling_field(position, style),
                ' ', position.en_passant() == kNoSquare ? "-" : square_name(position.en_passant()),
                ' ', position.halfmove_clock(), ' ', position.move_number());
}

std::string square_name(Square square) {
  return {static_cast<char>('a' + file_of(square)), static_cast<char>('1' + rank_of(square))};
}

Square parse_square(std::string_view text) {
  if (text.size() != 2 || text[0] < 'a' || text[0] > 'h' || text[1] < '1' || text[1] > '8')
    return kNoSquare;
  return square_at(text[0] - 'a', text[1] - '1');
}

}  // namespace shahmat
