#include "engine/notation/pgn_annotations.h"

#include <array>
#include <charconv>

#include "base/decoding.h"
#include "base/error.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn_words.h"

namespace shahmat {
namespace {

// Each comes before those that it ends with.
constexpr auto kGlyphs = std::to_array<std::pair<std::string_view, int>>(
    {{"!!", 3},  {"??", 4},   {"!?", 5},   {"?!", 6},  {"!", 1},    {"?", 2},   {"‼", 3},
     {"⁇", 4},   {"⁉", 5},    {"⁈", 6},    {"□", 7},   {"+/=", 14}, {"+=", 14}, {"=/+", 15},
     {"=+", 15}, {"+/-", 16}, {"-/+", 17}, {"+-", 18}, {"-+", 19},  {"=", 10},  {"∞", 13},
     {"⩲", 14},  {"⩱", 15},   {"±", 16},   {"∓", 17},  {"⨀", 22},   {"↑", 36},  {"→", 40},
     {"⇆", 132}, {"⊕", 138},  {"∆", 140}});
constexpr int kNovelty = 146;

std::vector<int> take_closing_glyphs(std::string_view& word) {
  std::vector<int> glyphs;
  for (;;) {
    const auto* const found =
        std::ranges::find_if(kGlyphs, [&](const auto& each) { return word.ends_with(each.first); });
    if (found == kGlyphs.end()) break;
    glyphs.push_back(found->second);
    word.remove_suffix(found->first.size());
  }
  std::ranges::reverse(glyphs);
  return glyphs;
}

void append(std::string& text, std::string_view more) {
  for (const std::string_view word : split_words(more))
    text.append(text.empty() ? "" : " ").append(word);
}

class TreeBuilder {
 public:
  explicit TreeBuilder(const Game& main_line) : tree_(main_line) {}

  void read(const PgnToken& token) {
    const std::string text = as_utf8(token.text);
    const bool closes_line = token.kind == PgnToken::Close && unplayed_depth_ == 0;
    if (closes_line) {
      close();
    } else if (!unplayed_.empty()) {
      unplayed_depth_ += int{token.kind == PgnToken::Open} - int{token.kind == PgnToken::Close};
      append(unplayed_, text);
    } else if (token.kind == PgnToken::Open) {
      const Line& line = lines_.back();
      lines_.push_back({line.has_moves ? tree_[line.last].parent : line.last});
    } else if (token.kind == PgnToken::Comment) {
      add_comment(text);
    } else {
      read_word(text);
    }
  }

  MoveTree finish() {
    leave_rest_at(tree_.end());
    return std::move(tree_);
  }

 private:
  struct Line {
    size_t last = 0;  // or where it branches off, while it has no moves
    bool has_moves = false;
  };

  void add_comment(std::string_view text) {
    const Line& line = lines_.back();
    const bool awaits_move = after_number_ || (!line.has_moves && lines_.size() > 1);
    append(awaits_move ? waiting_.before : tree_.notes(line.last).comment, text);
  }

  void add_glyph(int glyph) {
    const Line& line = lines_.back();
    std::vector<int>& glyphs = (line.has_moves ? tree_.notes(line.last) : waiting_).glyphs;
    if (std::ranges::count(glyphs, glyph) == 0) glyphs.push_back(glyph);
  }

  void read_word(std::string_view word) {
    if (word.starts_with('$')) {
      uint8_t glyph = 0;
      const char* const digits = std::to_address(word.begin() + 1);
      if (std::from_chars(digits, std::to_address(word.end()), glyph).ec == std::errc())
        add_glyph(glyph);
      return;
    }
    const std::vector<int> glyphs = take_closing_glyphs(word);
    const std::string plain = in_plain_notation(word);
    for (const std::string_view part : split_words(plain)) read_plain_word(part);
    for (const int glyph : glyphs) {
      if (unplayed_.empty()) add_glyph(glyph);
    }
  }

  void read_plain_word(std::string_view word) {
    const std::string_view bare = pgn::without_number(word);
    if (!unplayed_.empty()) {
      append(unplayed_, word);
    } else if (bare.empty()) {
      after_number_ = true;
    } else if (!pgn::is_annotation(bare)) {
      if (!play(bare)) unplayed_ = word;
    } else if (bare == "N" || bare == "TN") {
      add_glyph(kNovelty);
    } else if (!pgn::is_among(bare, {"e.p.", "e.p", "ep", "ch", "mate", "+", "#"})) {
      add_comment(bare);
    }
  }

  bool play(std::string_view word) {
    Line& line = lines_.back();
    if (lines_.size() == 1) {
      if (line.last == tree_.end()) return false;
      ++line.last;
    } else {
      const Move move = move_after(line.last, word);
      if (!move) return false;
      // PGN can go on past the end of a game only by repeating its last move.
      const Line& outer = lines_[lines_.size() - 2];
      const bool repeats_end = !line.has_moves && outer.has_moves && outer.last == tree_.end() &&
                               move == tree_[outer.last].move;
      line.last = repeats_end ? outer.last : tree_.add(line.last, move);
    }
    line.has_moves = true;
    after_number_ = false;
    append(tree_.notes(line.last).before, waiting_.before);
    for (const int glyph : std::exchange(waiting_, {}).glyphs) add_glyph(glyph);
    return true;
  }

  Move move_after(size_t node, std::string_view word) const {
    if (tree_.is_full()) return Move::none();
    try {
      return parse_san(tree_[node].after, pgn::without_closing_symbols(word));
    } catch (const InputError&) {
      return Move::none();
    }
  }

  void close() {
    if (lines_.size() == 1) return;
    const Line line = lines_.back();
    lines_.pop_back();
    // As in "Bd6 (?)".
    for (const int glyph : std::exchange(waiting_.glyphs, {})) add_glyph(glyph);
    leave_rest_at(line.has_moves ? line.last : lines_.back().last);
  }

  void leave_rest_at(size_t node) {
    append(tree_.notes(node).comment, std::exchange(waiting_, {}).before);
    append(tree_.notes(node).comment, std::exchange(unplayed_, ""));
    after_number_ = false;
  }

  MoveTree tree_;
  std::vector<Line> lines_{1};  // those that are open, the main line first
  MoveTree::Notes waiting_;     // for the next move
  bool after_number_ = false;
  std::string unplayed_;
  int unplayed_depth_ = 0;
};

}  // namespace

MoveTree annotated_tree(const PgnGame& game) {
  TreeBuilder builder(game.game);
  for (const PgnToken& token : game.tokens) builder.read(token);
  return builder.finish();
}

}  // namespace shahmat
