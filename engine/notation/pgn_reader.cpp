#include "engine/notation/pgn_reader.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/decoding.h"
#include "base/error.h"
#include "base/text_source.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "engine/notation/pgn_words.h"

namespace shahmat {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
// How far a comment's closing brace is looked for, once a line in it looks like the next game.
constexpr size_t kCommentLookAhead = 4096;

constexpr auto kEndsWord = [] {
  std::array<bool, 256> ends{};
  std::fill_n(ends.begin(), ' ' + 1, true);
  for (const unsigned char mark : std::string_view("{}()[;$*,")) ends[mark] = true;
  return ends;
}();

// Scores that an arbiter gave, which do not add up to one game.
bool is_penalty(std::string_view word) {
  return pgn::is_among(word, {"0-0", "0:0", "1/2-0", "0-1/2", "1/2:0", "0:1/2", "0.5-0", "0-0.5"});
}

// Such as <br>, and not the symbols <= and <=>.
bool begins_with_markup(std::string_view line) {
  return line.size() > 1 && line.find('>') != kNowhere && line.find_first_of("=<>- ", 1) != 1;
}

// "1. e4" or "1.e4", and not "1... e5" or "1. ... e5".
bool begins_with_first_move(std::string_view line) {
  line = trim(line);
  if (!line.starts_with("1.")) return false;
  line = trim(line.substr(2, 8));
  return !line.starts_with('.') && !line.starts_with("…");
}

class PgnReader {
 public:
  PgnReader(ByteSource source, const PgnVisitor& visitor)
      : lines_(text_source(std::move(source)), kMaxPgnGameBytes), visitor_(visitor) {}

  void read() {
    while (const auto line = lines_.next()) read_line(*line);
    end_game();
  }

 private:
  // What is known of the game being read, besides what game_ holds.
  struct Progress {
    uint64_t first_line = 0;
    size_t bytes = 0;
    bool in_moves = false, has_moves = false, has_numbers = false;
    bool passed_over = false;  // its moves are no longer played
    bool after_number = false;
    bool holds_zeros = false;  // a "0-0" that is castling, or the result if nothing follows
    uint64_t null_move_line = 0;
    int variation_depth = 0;
    uint64_t variation_line = 0;
    uint64_t comment_line = 0;  // 0 outside a comment
    std::string fault{};
  };

  void read_line(std::string_view line) {
    now_.bytes += line.size() + 1;
    if (now_.bytes > kMaxPgnGameBytes + 1) {
      throw InputError("line ", lines_.number(), ": no game has ended within the limit of ",
                       kMaxPgnGameBytes >> 20, " MB of text");
    }
    if (now_.comment_line > 0 && begins_with_tag(line)) {
      const std::string_view ahead = lines_.look_ahead(line.size() + kCommentLookAhead);
      line = ahead.substr(0, line.size());
      const size_t brace = ahead.find_first_of("{}");
      if (brace == kNowhere || ahead[brace] == '{') end_game();
    }
    const bool after_blank = std::exchange(after_blank_, trim(line).empty());
    if (after_blank_) return;
    if (now_.has_moves && now_.comment_line == 0 && begins_untagged_game(line, after_blank))
      end_game();
    while (!line.empty()) read_token(line);
  }

  // Blank lines also occur within games, so one alone does not end a game.
  bool begins_untagged_game(std::string_view line, bool after_blank) const {
    if (now_.variation_depth > 0) return false;
    if (begins_with_first_move(line)) return after_blank || tag_value(game_.tags, "FEN").empty();
    return after_blank && game_.tags.empty() && !now_.has_numbers;
  }

  // Returns what lay before it.
  static std::string_view skip_past(std::string_view& line, char last) {
    const std::string_view passed = line.substr(0, line.find(last));
    line.remove_prefix(std::min(passed.size() + 1, line.size()));
    return passed;
  }

  void keep(PgnToken::Kind kind, std::string_view text) {
    if (visitor_.keeps_tokens) game_.tokens.push_back({kind, std::string(text)});
  }

  // Those on the result's own line are about the game that it ends.
  void keep_comments_after_result(std::string_view& line) {
    if (now_.variation_depth > 0) return;
    while (trim(line).starts_with('{') && line.find('}') != kNowhere) {
      skip_past(line, '{');
      keep(PgnToken::Comment, skip_past(line, '}'));
    }
  }

  void read_token(std::string_view& line) {
    if (now_.comment_line > 0) {
      if (line.find('}') != kNowhere) now_.comment_line = 0;
      keep(PgnToken::Comment, skip_past(line, '}'));
      return;
    }
    switch (line[0]) {
      case ';': keep(PgnToken::Comment, line.substr(1)); [[fallthrough]];
      case '%': line = {}; return;
      case '[': read_bracket(line); return;
      case '{': now_.comment_line = lines_.number(); break;
      case '(':
        keep(PgnToken::Open, "(");
        if (now_.variation_depth++ == 0) now_.variation_line = lines_.number();
        if (now_.variation_depth == kMaxVariationDepth + 1)
          fail(concat("its variations are nested past the limit of ", kMaxVariationDepth));
        break;
      case ')':
        keep(PgnToken::Close, ")");
        if (now_.variation_depth == 0) fail("')' closes no variation");
        now_.variation_depth = std::max(now_.variation_depth - 1, 0);
        break;
      case '*':
        line.remove_prefix(1);
        keep_comments_after_result(line);
        if (now_.variation_depth == 0) end_with(std::nullopt);
        return;
      default:
        if (line[0] == '<' && begins_with_markup(line)) {
          skip_past(line, '>');
          return;
        }
        if (line[0] != '$' && kEndsWord[static_cast<uint8_t>(line[0])]) break;
        take_word(line);
        return;
    }
    line.remove_prefix(1);
  }

  void take_word(std::string_view& line) {
    size_t length = 1;
    while (length < line.size() && !kEndsWord[static_cast<uint8_t>(line[length])]) ++length;
    const std::string_view word = pgn::without_joined_result(line.substr(0, length));
    line.remove_prefix(word.size());
    if (visitor_.keeps_tokens && parse_result(word)) keep_comments_after_result(line);
    keep(PgnToken::Word, word);
    if (now_.variation_depth == 0 && word[0] != '$') read_word(word);
  }

  void read_bracket(std::string_view& line) {
    // Such as [%clk 0:03:00] or [#], outside braces.
    const bool is_command = line.starts_with("[%") || line.starts_with("[#");
    if (is_command || (now_.in_moves && !begins_with_tag(line))) {
      const std::string_view text = skip_past(line, ']');
      if (visitor_.keeps_tokens) keep(PgnToken::Comment, concat(text, ']'));
      return;
    }
    auto tag = take_tag(line);
    if (now_.in_moves || (!game_.tags.empty() && game_.tags[0].first == tag.first)) end_game();
    note_first_line();
    if (game_.tags.empty()) game_.tokens.clear();
    if (game_.tags.size() < kMaxPgnTags) {
      game_.tags.push_back(std::move(tag));
    } else if (!now_.passed_over) {
      fail(concat("it has more than the limit of ", kMaxPgnTags, " tags"));
    }
  }

  void read_word(std::string_view word) {
    if (is_ascii(word)) {
      read_plain_word(word);
      return;
    }
    const std::string plain = in_plain_notation(word);
    for (const std::string_view part : split_words(plain)) read_plain_word(part);
  }

  void read_plain_word(std::string_view word) {
    if (pgn::begins_with_number(word)) {
      if (word.back() != '.' && (parse_result(word) || is_penalty(word))) {
        if (!game_.tokens.empty()) game_.tokens.pop_back();
        end_with(parse_result(word));
        return;
      }
      now_.has_numbers = now_.after_number = true;
    }
    word = pgn::without_number(word);
    if (pgn::is_annotation(word)) return;
    begin_moves();
    now_.has_moves = true;
    play_held_zeros();
    if (!std::exchange(now_.after_number, false) && word == "0-0") {
      now_.holds_zeros = true;
    } else {
      play(word);
    }
  }

  void play_held_zeros() {
    if (std::exchange(now_.holds_zeros, false)) play("0-0");
  }

  void play(std::string_view word) {
    if (now_.passed_over || now_.null_move_line > 0) return;
    if (game_.game.moves().size() == kMaxGamePlies) {
      fail(concat("it is longer than the limit of ", kMaxGamePlies, " plies"));
      return;
    }
    try {
      game_.game.play(parse_san(game_.game.position(), pgn::without_closing_symbols(word)));
    } catch (const InputError& error) {
      if (!pgn::is_null_move(word)) {
        fail(error.what());
      } else if (game_.game.moves().empty()) {
        fail("it begins with a null move");
      } else {
        now_.null_move_line = lines_.number();
      }
    }
  }

  std::string result_tag() const {
    std::string text = in_plain_notation(tag_value(game_.tags, "Result"));
    std::erase(text, ' ');
    return text;
  }

  // Of a "0-0" that ends a game's text. Black's castling is written so too.
  bool zeros_are_the_result() const {
    if (const std::string tag = result_tag(); !tag.empty() && tag != "?") return is_penalty(tag);
    const Position& position = game_.game.position();
    const auto castles_short = [](Move move) {
      return move.is_castling() && move.to() > move.from();
    };
    return (now_.has_numbers && position.mover() == White) ||
           std::ranges::none_of(legal_moves(position), castles_short);
  }

  void drop_zeros_token() {
    const auto backwards = std::views::reverse(game_.tokens);
    const auto found = std::ranges::find(backwards, "0-0", &PgnToken::text);
    if (found != backwards.end()) game_.tokens.erase(std::prev(found.base()));
  }

  void settle_result() {
    const auto tagged = parse_result(result_tag());
    const auto on_the_board = result_on_the_board(game_.game);
    const auto written = tagged ? tagged : game_.result;
    if (on_the_board && written && on_the_board != written) {
      note(concat("its result is ", result_text(on_the_board), " by ", name_of(game_.game.ending()),
                  ", and not ", result_text(written)));
    } else if (!on_the_board && game_.result && game_.result != written) {
      note(concat("its result is ", result_text(written), " by its tag, and not ",
                  result_text(game_.result)));
    }
    game_.result = on_the_board ? on_the_board : written;
  }

  void note(std::string_view text, uint64_t line = 0) const {
    if (!visitor_.mended) return;
    visitor_.mended(
        concat("line ", line > 0 ? line : now_.first_line, ": game ", games_ + 1, ": ", text));
  }

  void note_first_line() {
    if (now_.first_line == 0) now_.first_line = lines_.number();
  }

  void begin_moves() {
    if (std::exchange(now_.in_moves, true)) return;
    note_first_line();
    const PgnTags& tags = game_.tags;
    const Variant variant = variant_of(tags);
    if (variant == Variant::Other)
      fail("its variant is " + in_quotes(tag_value(tags, "Variant")), now_.first_line);
    if (now_.passed_over) return;
    if (visitor_.wants && !visitor_.wants(tags)) {
      now_.passed_over = true;
      return;
    }
    try {
      const std::string_view fen = tag_value(tags, "FEN");
      game_.game.restart(fen.empty() ? standard_start_ : parse_fen(fen));
    } catch (const InputError& error) {
      fail(error.what(), now_.first_line);
    }
    game_.chess960 = variant == Variant::Chess960 || game_.game.start().needs_chess960();
  }

  // Only a game's first fault is reported.
  void fail(std::string_view reason, uint64_t line = 0) {
    if (std::exchange(now_.passed_over, true)) return;
    note_first_line();
    now_.fault = concat("line ", line > 0 ? line : lines_.number(), ": skipped game ", games_ + 1,
                        ": ", as_utf8(reason));
  }

  void end_with(std::optional<Result> result) {
    play_held_zeros();
    game_.result = result;
    end_game();
  }

  void end_game() {
    if (now_.comment_line > 0) fail("a comment is never closed", now_.comment_line);
    if (now_.variation_depth > 0) fail("a variation is never closed", now_.variation_line);
    // A result with no tags or moves before it is no game.
    if (now_.first_line == 0) {
      game_.result.reset();
      now_.after_number = false;
      return;
    }
    begin_moves();
    if (now_.holds_zeros && !zeros_are_the_result()) play_held_zeros();
    if (!now_.passed_over) {
      if (now_.null_move_line > 0) {
        note(concat("kept the ", game_.game.moves().size(), " plies before its null move"),
             now_.null_move_line);
      }
      settle_result();
      if (now_.holds_zeros) drop_zeros_token();
      visitor_.game(game_);
    }
    if (!now_.fault.empty()) visitor_.skipped(now_.fault);
    ++games_;
    now_ = {};
    game_.tags.clear();
    game_.tokens.clear();
    game_.result.reset();
  }

  LineReader lines_;
  const PgnVisitor& visitor_;
  const Position standard_start_ = Position::standard();
  PgnGame game_{Game()};
  Progress now_;
  uint64_t games_ = 0;
  bool after_blank_ = false;
};

}  // namespace

void read_pgn(ByteSource source, const PgnVisitor& visitor) {
  PgnReader(std::move(source), visitor).read();
}

std::vector<PgnGame> parse_pgn_games(std::string_view text, const Notify& skipped) {
  std::vector<PgnGame> games;
  read_pgn(prefixed_source(std::string(text)),
           {[&](const PgnGame& game) { games.push_back(game); }, skipped});
  return games;
}

std::vector<Game> parse_pgn(std::string_view text, const Notify& skipped) {
  std::vector<Game> games;
  read_pgn(prefixed_source(std::string(text)),
           {[&](const PgnGame& entry) { games.push_back(entry.game); }, skipped});
  return games;
}

}  // namespace shahmat
