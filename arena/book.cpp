#include "arena/book.h"

#include <algorithm>

#include "base/error.h"
#include "base/text_source.h"
#include "base/unpack/unpack.h"
#include "engine/notation/fen.h"
#include "engine/notation/pgn_reader.h"

namespace shahmat {
namespace {

constexpr uint64_t kMaxBookBytes = 64 << 20;
constexpr size_t kMaxOpenings = 1 << 21;
constexpr size_t kMaxBookPlies = 1 << 23;
constexpr size_t kMostNotes = 20;

bool is_blank_or_comment(std::string_view line) {
  return trim(line).empty() || trim(line).starts_with('#');
}

LineReader lines_of(const std::string& text) { return {prefixed_source(text), kMaxBookBytes}; }

bool looks_like_epd(const std::string& text) {
  LineReader lines = lines_of(text);
  while (const auto line = lines.next()) {
    if (is_blank_or_comment(*line)) continue;
    const std::string_view start = trim(*line).substr(0, 100);
    const std::string_view words = start.substr(0, start.find_first_of(".[{;%"));
    return std::ranges::any_of(split_words(words), [](std::string_view word) {
      return std::ranges::count(word, '/') > 1 && word != "1/2-1/2";
    });
  }
  return true;
}

std::vector<Game> parse_book(const std::string& text, const Notify& notify) {
  std::vector<Game> openings;
  size_t plies = 0;
  const auto add = [&](const Game& game) {
    plies += game.moves().size();
    if (openings.size() == kMaxOpenings || plies > kMaxBookPlies) {
      throw InputError("it is past the limit of ", kMaxOpenings, " openings or ", kMaxBookPlies,
                       " plies");
    }
    openings.push_back(game);
  };
  if (looks_like_epd(text)) {
    LineReader lines = lines_of(text);
    while (const auto line = lines.next()) {
      const std::string_view epd = without_byte_order_mark(*line);
      if (!is_blank_or_comment(epd))
        add(Game(naming(concat("line ", lines.number()), [&] { return parse_epd(epd); })));
    }
    return openings;
  }
  size_t skipped = 0;
  read_pgn(prefixed_source(text), {[&](const PgnGame& entry) { add(entry.game); },
                                   [&](const std::string& note) {
                                     if (++skipped <= kMostNotes) notify(note);
                                   }});
  if (skipped > 1) notify(concat("skipped ", skipped, " games in all"));
  return openings;
}

}  // namespace

std::vector<Game> read_book(const fs::path& path, const Notify& notify) {
  const Notify about_file = [&](const std::string& note) {
    notify(concat(path.string(), ": ", note));
  };
  std::vector<Game> openings = naming(path.string(), [&] {
    return parse_book(read_text(unpacked(file_source(path)), kMaxBookBytes), about_file);
  });
  const size_t finished =
      std::erase_if(openings, [](const Game& game) { return game.ending() != Ending::None; });
  if (finished > 0) about_file(concat("skipped ", finished, " in which the game is already over"));
  if (openings.empty()) throw InputError(path.string(), ": holds no openings");
  return openings;
}

Game random_opening(bool chess960, Random& random) {
  Game game(chess960 ? Position::chess960(static_cast<int>(random.below(960)))
                     : Position::standard());
  play_random_moves(game, chess960 ? 2 : 4, random);
  return game;
}

}  // namespace shahmat
