#include "web/api/rules.h"

#include <algorithm>

#include "base/unpack/unpack.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/illegal_move.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "engine/notation/pgn_reader.h"
#include "web/api/base64.h"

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
  Position after = before;
  after.play(move);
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

std::string pgn_text(const Request& request) {
  const auto file = request.text("file");
  if (!file) return request.required_text("pgn");
  if (request.text("pgn")) throw InputError("give pgn or file, not both");
  return naming("file", [&] {
    return read_text(unpacked(prefixed_source(from_base64(*file))), kMaxUnpackedBytes);
  });
}

void check_game_count(size_t games) {
  if (games == kMaxGames) throw InputError("it has more than the limit of ", kMaxGames, " games");
}

void check_tag_name(const std::string& name) {
  const auto is_allowed = [](char c) { return std::isalnum(static_cast<uint8_t>(c)) || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_allowed))
    throw InputError("a tag's name has only letters, digits and _, unlike ", in_quotes(name));
}

}  // namespace

Json game_fields(const Game& game, bool chess960) {
  Json moves = Json::array();
  for (const Move move : game.moves()) moves.push_back(to_uci(move, chess960));
  return {{"fen", to_fen(game.start())}, {"chess960", chess960}, {"moves", moves}};
}

Json describe_game(std::string_view body) {
  const Request request(body, {"fen", "array", "chess960", "moves"});
  const Game game = request.game();
  const bool chess960 = request.is_chess960(game);
  const Position& position = game.position();
  Json played = Json::array();
  for (size_t ply = 0; ply < game.moves().size(); ++ply)
    played.push_back(move_fields(game.history()[ply], game.moves()[ply], chess960));
  MoveList moves = legal_moves(position);
  std::ranges::sort(moves);
  Json legal = Json::array();
  for (const Move move : moves) legal.push_back(move_fields(position, move, chess960));

  const bool over = game.ending() != Ending::None;
  return {
      {"start", position_fields(game.start())},
      {"chess960", chess960},
      {"played", played},
      {"legal", legal},
      {"ending", over ? Json(name_of(game.ending())) : Json()},
      {"result", result_text(over ? std::optional(game.result()) : std::nullopt)},
      {"bare_king",
       {{"white", !several(position.pieces(White))}, {"black", !several(position.pieces(Black))}}}};
}

Json check_move(std::string_view body) {
  const Request request(body, {"fen", "array", "chess960", "moves", "move"});
  const Game game = request.game();
  const Verdict verdict = judge_move(game.position(), request.required_text("move"));
  if (verdict.move) {
    return {{"legal", true},
            {"move", move_fields(game.position(), verdict.move, request.is_chess960(game))}};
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
    if (entry.game.moves().size() > kMaxPlies) {
      skip(concat("skipped a game of more than ", kMaxPlies, " plies"));
      return;
    }
    Json& row = games.emplace_back(game_fields(entry.game, entry.chess960));
    row["result"] = result_text(entry.result);
    row["tags"] = Json::object();
    for (const auto& [name, value] : entry.tags) row["tags"][name] = value;
  };
  shahmat::read_pgn(prefixed_source(pgn_text(request)), {add, skip});
  return {{"games", games}, {"skipped", skipped}};
}

Json write_pgn(std::string_view body) {
  const Request request(body, {"fen", "array", "chess960", "moves", "tags", "result", "comment"});
  const Game game = request.game();
  std::optional<Result> result;
  if (game.ending() != Ending::None) result = game.result();
  if (const auto given = request.text("result")) {
    result = parse_result(*given);
    if (!result && given != "*") throw InputError("result must be 1-0, 0-1, 1/2-1/2 or *");
  }
  PgnTags tags{{"Event", "?"}, {"Site", "?"},  {"Date", "????.??.??"},
               {"Round", "?"}, {"White", "?"}, {"Black", "?"}};
  for (const auto& [name, value] : request.texts_by_name("tags")) {
    check_tag_name(name);
    if (name == "Result" || name == "FEN" || name == "SetUp" || name == "Variant") continue;
    const auto known = std::ranges::find(tags, name, &PgnTags::value_type::first);
    (known != tags.end() ? *known : tags.emplace_back(name, "")).second = value;
  }
  return {{"pgn", to_pgn(game, tags, result, request.is_chess960(game),
                         request.text("comment").value_or(""))}};
}

}  // namespace shahmat::web
