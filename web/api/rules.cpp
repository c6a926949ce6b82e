#include "web/api/rules.h"

#include <absl/strings/escaping.h>

#include <algorithm>

#include "base/unpack/archive_reader.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/illegal_move.h"
#include "engine/notation/move_text.h"
#include "engine/notation/move_tree.h"
#include "engine/notation/pgn.h"
#include "engine/notation/pgn_annotations.h"
#include "engine/notation/position_line.h"

namespace shahmat::web {
namespace {

constexpr size_t kMaxUnpackedBytes = 8 << 20;
constexpr size_t kMaxGames = 100000;

Json piece_name(PieceType type) {
  constexpr std::array kNames{"pawn", "knight", "bishop", "rook", "queen", "king"};
  return type == NoPiece ? Json() : Json(kNames[type]);
}

Json square_names(Bitboard squares) {
  Json names = Json::array();
  for (const Square square : Squares{squares}) names.push_back(square_name(square));
  return names;
}

Json position_fields(const Position& position) {
  const Color us = position.mover();
  return {{"fen", to_fen(position)},
          {"turn", us == White ? "white" : "black"},
          {"number", position.move_number()},
          {"check", position.in_check() ? Json(square_name(position.king(us))) : Json()}};
}

Json move_fields(const Position& before, Move move, bool chess960) {
  const Position after = before.after(move);
  Json castling;
  if (move.is_castling())
    castling = {{"side", move.to() > move.from() ? "king" : "queen"},
                {"rook", square_name(move.to())}};
  const PieceType victim = move.is_en_passant() ? Pawn : before.type_at(move.to());
  return {{"uci", to_uci(move, chess960)},
          {"san", to_san(before, move)},
          {"from", square_name(move.from())},
          {"to", square_name(move.is_castling() ? move.castled_king() : move.to())},
          {"piece", piece_name(move.piece())},
          {"captured", piece_name(before.is_capture(move) ? victim : NoPiece)},
          {"promotion", piece_name(move.promotion())},
          {"castling", castling},
          {"en_passant", move.is_en_passant()},
          {"after", position_fields(after)}};
}

size_t node_named(const Request& entry, const char* field, const MoveTree& tree) {
  if (const auto node = entry.whole_number(field, 0, static_cast<int>(tree.size()) - 1))
    return *node;
  throw InputError(field, " is missing");
}

void add_variation(const Request& entry, MoveTree& tree) {
  const size_t parent = node_named(entry, "parent", tree);
  if (tree.is_full())
    throw InputError("a game may have ", MoveTree::kMaxVariationMoves, " moves in them");
  if (tree[parent].ply == kMaxPlies) throw InputError("a line may have ", kMaxPlies, " plies");
  tree.add(parent, parse_move(tree[parent].after, entry.required_text("move")));
}

void add_notes(const Request& entry, MoveTree& tree) {
  const size_t node = node_named(entry, "at", tree);
  MoveTree::Notes& notes = tree.notes(node);
  notes = {entry.text("before").value_or(""), entry.text("comment").value_or("")};
  for (const Json& glyph : entry.list("glyphs")) {
    if (!glyph.is_number_unsigned() || glyph > 255)
      throw InputError("glyphs must be numbers from 0 to 255");
    notes.glyphs.push_back(glyph);
  }
  if (node == 0 && !(notes.before.empty() && notes.glyphs.empty()))
    throw InputError("the start can have only a comment");
}

// `game` is the request's own.
MoveTree tree_of(const Request& request, const Game& game) {
  MoveTree tree(game);
  for (const Json& entry : request.list("variations"))
    naming("variations", [&] { add_variation(Request::part(entry, {"parent", "move"}), tree); });
  for (const Json& entry : request.list("notes")) {
    naming("notes",
           [&] { add_notes(Request::part(entry, {"at", "before", "comment", "glyphs"}), tree); });
  }
  return tree;
}

Json tree_fields(const MoveTree& tree, bool chess960) {
  Json variations = Json::array();
  Json all_notes = Json::array();
  for (size_t at = 0; at < tree.size(); ++at) {
    const MoveTree::Node& node = tree[at];
    if (at > tree.end())
      variations.push_back({{"parent", node.parent}, {"move", to_uci(node.move, chess960)}});
    if (node.notes.empty()) continue;
    Json& notes = all_notes.emplace_back(Json{{"at", at}});
    if (!node.notes.before.empty()) notes["before"] = node.notes.before;
    if (!node.notes.comment.empty()) notes["comment"] = node.notes.comment;
    if (!node.notes.glyphs.empty()) notes["glyphs"] = node.notes.glyphs;
  }
  return {{"variations", variations}, {"notes", all_notes}};
}

std::string pgn_text(const Request& request) {
  const auto file = request.text("file");
  if (!file) return request.required_text("pgn");
  if (request.text("pgn")) throw InputError("give pgn or file, not both");
  return naming("file", [&] {
    std::string bytes;
    if (!absl::Base64Unescape(*file, &bytes)) throw InputError("it is not base64");
    return read_text(unpacked(prefixed_source(std::move(bytes))), kMaxUnpackedBytes);
  });
}

// PGN, or else a position on each line.
void read_games(const std::string& text, const PgnVisitor& visitor) {
  const std::string_view start = trim(text);
  if (!looks_like_position_line(start.substr(0, start.find('\n')))) {
    shahmat::read_pgn(prefixed_source(text), visitor);
    return;
  }
  size_t number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    std::optional<Game> game;
    try {
      game = parse_position_line(line);
    } catch (const InputError& error) {
      visitor.skipped(concat("line ", number, ": ", error.what()));
    }
    if (game) visitor.game({.game = *game, .chess960 = game->start().needs_chess960()});
  }
}

void check_game_count(size_t games) {
  if (games == kMaxGames) throw InputError("it has more than the limit of ", kMaxGames, " games");
}

// The standard allows less, but a game that was read must be written again.
bool is_tag_name(std::string_view name) {
  const auto ends_name = [](uint8_t c) { return c <= ' ' || c == '"' || c == '[' || c == ']'; };
  return !name.empty() && name[0] != '%' && name[0] != '#' && std::ranges::none_of(name, ends_name);
}

PgnTags tags_to_write(const Request& request) {
  PgnTags tags{{"Event", "?"}, {"Site", "?"},  {"Date", "????.??.??"},
               {"Round", "?"}, {"White", "?"}, {"Black", "?"}};
  for (const auto& [name, value] : request.texts_by_name("tags")) {
    if (!is_tag_name(name))
      throw InputError("a tag's name is one word with no quote or bracket, unlike ",
                       in_quotes(name));
    const std::string lower = lower_case(name);
    if (lower == "result" || lower == "fen" || lower == "setup" || lower == "variant") continue;
    const auto known = std::ranges::find(tags, name, &PgnTags::value_type::first);
    (known != tags.end() ? *known : tags.emplace_back(name, "")).second = value;
  }
  return tags;
}

}  // namespace

Json game_fields(const Game& game, bool chess960) {
  Json moves = Json::array();
  for (const Move move : game.moves()) moves.push_back(to_uci(move, chess960));
  return {{"fen", to_fen(game.start())}, {"chess960", chess960}, {"moves", moves}};
}

Json describe_game(std::string_view body) {
  const Request request(body, {"fen", "array", "chess960", "moves", "variations"});
  const Game game = request.game();
  const bool chess960 = request.is_chess960(game);
  const Position& position = game.position();
  const MoveTree tree = tree_of(request, game);
  Json played = Json::array();
  Json variations = Json::array();
  for (size_t node = 1; node < tree.size(); ++node) {
    (node <= tree.end() ? played : variations)
        .push_back(move_fields(tree.before(node), tree[node].move, chess960));
  }
  MoveList moves = legal_moves(position);
  std::ranges::sort(moves);
  Json legal = Json::array();
  for (const Move move : moves) legal.push_back(move_fields(position, move, chess960));

  const bool over = game.ending() != Ending::None;
  return {
      {"start", position_fields(game.start())},
      {"chess960", chess960},
      {"played", played},
      {"variations", variations},
      {"legal", legal},
      {"ending", over ? Json(name_of(game.ending())) : Json()},
      {"result", result_text(over ? std::optional(game.result()) : std::nullopt)},
      {"bare_king",
       {{"white", !several(position.pieces(White))}, {"black", !several(position.pieces(Black))}}}};
}

Json check_move(std::string_view body) {
  const Request request(body, {"fen", "array", "chess960", "moves", "move"});
  const Game game = request.game();
  const bool chess960 = request.is_chess960(game);
  const Verdict verdict = judge_move(game.position(), request.required_text("move"), chess960);
  if (verdict.move) {
    return {{"legal", true}, {"move", move_fields(game.position(), verdict.move, chess960)}};
  }
  return {{"legal", false},
          {"reason", name_of(verdict.refusal)},
          {"piece", piece_name(verdict.piece)},
          {"culprits", square_names(verdict.culprits)}};
}

Json read_pgn(std::string_view body) {
  const Request request(body, {"pgn", "file"});
  Json games = Json::array();
  Json skipped = Json::array();
  const auto skip = [&](const std::string& note) {
    check_game_count(games.size() + skipped.size());
    skipped.push_back(note);
  };
  const auto add = [&](const PgnGame& entry) {
    check_game_count(games.size() + skipped.size());
    const MoveTree tree = annotated_tree(entry);
    if (tree.plies() > kMaxPlies) {
      skip(concat("skipped a game of more than ", kMaxPlies, " plies"));
      return;
    }
    Json& row = games.emplace_back(game_fields(entry.game, entry.chess960));
    row["result"] = result_text(entry.result);
    row["tags"] = Json::object();
    for (const auto& [name, value] : entry.tags) {
      if (is_tag_name(name)) row["tags"][name] = value;
    }
    row.update(tree_fields(tree, entry.chess960));
  };
  read_games(pgn_text(request), {.game = add, .skipped = skip, .keeps_tokens = true});
  return {{"games", games}, {"skipped", skipped}};
}

Json write_pgn(std::string_view body) {
  const Request request(body, {"fen", "array", "chess960", "moves", "variations", "notes", "tags",
                               "result", "comment"});
  const Game game = request.game();
  std::optional<Result> result;
  if (game.ending() != Ending::None) result = game.result();
  if (const auto given = request.text("result")) {
    result = parse_result(*given);
    if (!result && given != "*") throw InputError("result must be 1-0, 0-1, 1/2-1/2 or *");
  }
  MoveTree tree = tree_of(request, game);
  if (const auto closing = request.text("comment")) {
    std::string& comment = tree.notes(tree.end()).comment;
    comment += (comment.empty() ? "" : " ") + *closing;
  }
  return {{"pgn", to_pgn(tree, tags_to_write(request), result, request.is_chess960(game))}};
}

}  // namespace shahmat::web
