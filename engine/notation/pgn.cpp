#include "engine/notation/pgn.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"

namespace shahmat {
namespace {

std::string escaped_tag_value(std::string_view value) {
  std::string text;
  for (const char c : value) {
    if (c == '"' || c == '\\') text += '\\';
    text += static_cast<uint8_t>(c) < ' ' ? ' ' : c;
  }
  return text;
}

}  // namespace

std::string result_text(std::optional<Result> result) {
  if (!result) return "*";
  if (result == Result::Draw) return "1/2-1/2";
  return result == Result::WhiteWins ? "1-0" : "0-1";
}

std::optional<Result> parse_result(std::string_view text) {
  if (text == "1-0" || text == "1:0") return Result::WhiteWins;
  if (text == "0-1" || text == "0:1") return Result::BlackWins;
  constexpr auto kDraws = std::to_array<std::string_view>(
      {"1/2-1/2", "1/2:1/2", "1/2", "0.5-0.5", "0.5:0.5", "0,5-0,5", "0,5:0,5", "½-½"});
  return std::ranges::count(kDraws, text) > 0 ? std::optional(Result::Draw) : std::nullopt;
}

std::optional<Result> result_on_the_board(const Game& game) {
  const Ending ending = game.ending();
  const bool has_to_be_claimed = ending == Ending::Repetition || ending == Ending::FiftyMoves;
  return ending == Ending::None || has_to_be_claimed ? std::nullopt : std::optional(game.result());
}

std::string to_pgn(const Game& game, PgnTags tags, std::optional<Result> result, bool chess960,
                   std::string_view closing_comment, std::span<const std::string> comments) {
  tags.emplace_back("Result", result_text(result));
  if (chess960) tags.emplace_back("Variant", "Chess960");
  if (const std::string fen = to_fen(game.start());
      chess960 || fen != to_fen(Position::standard())) {
    tags.emplace_back("SetUp", "1");
    tags.emplace_back("FEN", fen);
  }
  std::string text;
  for (const auto& [name, value] : tags)
    text += concat('[', name, " \"", escaped_tag_value(value), "\"]\n");
  text += '\n';

  size_t line_start = text.size();
  const auto add = [&](const std::string& word) {
    if (text.size() - line_start + word.size() >= 80) {
      text += '\n';
      line_start = text.size();
    }
    text += text.size() > line_start ? ' ' + word : word;
  };
  const auto add_comment = [&](std::string comment) {
    std::ranges::replace_if(
        comment, [](char c) { return c == '}' || static_cast<uint8_t>(c) < ' '; }, ' ');
    if (!comment.empty()) add('{' + comment + '}');
    return !comment.empty();
  };
  bool needs_number = true;
  for (size_t ply = 0; ply < game.moves().size(); ++ply) {
    const Position& position = game.history()[ply];
    if (position.mover() == White || needs_number)
      add(concat(position.move_number(), position.mover() == White ? "." : "..."));
    add(to_san(position, game.moves()[ply]));
    needs_number = ply < comments.size() && add_comment(comments[ply]);
  }
  add_comment(std::string(closing_comment));
  add(result_text(result));
  return text + "\n\n";
}

}  // namespace shahmat
