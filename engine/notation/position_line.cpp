#include "engine/notation/position_line.h"

#include <algorithm>

#include "base/text.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"

namespace shahmat {

std::optional<Game> parse_position_line(std::string_view line) {
  line = trim(without_byte_order_mark(line));
  // Such as a NUL, or the Ctrl-Z that ends a file from DOS.
  while (!line.empty() && static_cast<uint8_t>(line.back()) <= ' ') line.remove_suffix(1);
  if (line.empty() || line.starts_with('#')) return std::nullopt;

  std::vector<std::string_view> words = split_words(line);
  if (words[0] == "position" && words.size() > 1) words.erase(words.begin());
  if (words[0] == "startpos" || words[0] == "fen") return parse_game_line(words);
  const bool has_moves =
      std::ranges::count(words, "moves") > 0 && line.find_first_of(";\"") > line.find("moves");
  if (!has_moves) return Game(parse_epd(line));
  words.insert(words.begin(), "fen");
  return parse_game_line(words);
}

bool looks_like_position_line(std::string_view line) {
  constexpr size_t kLongestStart = 100;
  constexpr int kMoreSlashesThanADate = 3;
  const std::string_view start =
      line.substr(0, std::min(kLongestStart, line.find_first_of(".[{;%")));
  return std::ranges::any_of(split_words(start), [](std::string_view word) {
    return word == "startpos" || (std::ranges::count(word, '/') >= kMoreSlashesThanADate &&
                                  word.find("//") == std::string_view::npos);
  });
}

}  // namespace shahmat
