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

class GameWriter {
 public:
  GameWriter(const Position& start, PgnTags tags, std::optional<Result> result, bool chess960)
      : result_(result_text(result)) {
    tags.emplace_back("Result", result_);
    if (chess960) tags.emplace_back("Variant", "Chess960");
    if (const std::string fen = to_fen(start); chess960 || fen != to_fen(Position::standard())) {
      tags.emplace_back("SetUp", "1");
      tags.emplace_back("FEN", fen);
    }
    for (const auto& [name, value] : tags)
      text_ += concat('[', name, " \"", escaped_tag_value(value), "\"]\n");
    text_ += '\n';
    line_start_ = text_.size();
  }

  void add_move(const Position& position, Move move, const MoveTree::Notes& notes = {}) {
    // Before a line's first move a comment can be no other move's; elsewhere it follows the number.
    const bool opens_line = std::exchange(opens_line_, false);
    if (opens_line) add_comment(notes.before);
    if (position.mover() == White || needs_number_ || !notes.before.empty())
      add(concat(position.move_number(), position.mover() == White ? "." : "..."));
    if (!opens_line) add_comment(notes.before);
    add(to_san(position, move));
    needs_number_ = false;
    for (const int glyph : notes.glyphs) add(concat('$', glyph));
    add_comment(notes.comment);
  }

  void add_comment(std::string comment) {
    if (comment.empty()) return;
    std::ranges::replace_if(
        comment, [](char c) { return c == '}' || static_cast<uint8_t>(c) < ' '; }, ' ');
    add('{' + comment + '}');
    needs_number_ = true;
  }

  void add_tree(const MoveTree& tree) {
    add_comment(tree[0].notes.comment);
    const size_t end = tree.end();
    add_moves_after(tree, 0, end);
    if (tree[end].children.empty()) return;
    if (end == 0) {
      add_variations(tree, tree[0].children);
      return;
    }
    // PGN can go on past the end of a game only by repeating its last move.
    open_variation();
    add_move(tree.before(end), tree[end].move);
    add_moves_after(tree, end);
    close_variation();
  }

  std::string finish() {
    add(result_);
    return std::move(text_) + "\n\n";
  }

 private:
  void add_moves_after(const MoveTree& tree, size_t node, size_t last = SIZE_MAX) {
    while (node != last && !tree[node].children.empty()) {
      const std::span children(tree[node].children);
      node = children[0];
      add_move(tree.before(node), tree[node].move, tree[node].notes);
      add_variations(tree, children.subspan(1));
    }
  }

  void add_variations(const MoveTree& tree, std::span<const size_t> first_moves) {
    for (const size_t node : first_moves) {
      open_variation();
      add_move(tree.before(node), tree[node].move, tree[node].notes);
      add_moves_after(tree, node);
      close_variation();
    }
  }

  void open_variation() {
    prefix_ = "(";
    opens_line_ = needs_number_ = true;
  }

  void close_variation() {
    text_ += ')';
    needs_number_ = true;
  }

  void add(const std::string& word) {
    if (text_.size() - line_start_ + prefix_.size() + word.size() >= 80 &&
        text_.size() > line_start_) {
      text_ += '\n';
      line_start_ = text_.size();
    }
    if (text_.size() > line_start_) text_ += ' ';
    text_.append(std::exchange(prefix_, "")).append(word);
  }

  std::string result_, text_;
  std::string_view prefix_;  // of the next word
  size_t line_start_ = 0;
  bool needs_number_ = true, opens_line_ = false;
};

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
  GameWriter writer(game.start(), std::move(tags), result, chess960);
  for (size_t ply = 0; ply < game.moves().size(); ++ply) {
    writer.add_move(game.history()[ply], game.moves()[ply]);
    if (ply < comments.size()) writer.add_comment(comments[ply]);
  }
  writer.add_comment(std::string(closing_comment));
  return writer.finish();
}

std::string to_pgn(const MoveTree& tree, PgnTags tags, std::optional<Result> result,
                   bool chess960) {
  GameWriter writer(tree[0].after, std::move(tags), result, chess960);
  writer.add_tree(tree);
  return writer.finish();
}

}  // namespace shahmat
