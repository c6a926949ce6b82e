#pragma once

#include <algorithm>
#include <string_view>

// What the words between a game's tags and its result may be, apart from moves.
namespace shahmat::pgn {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

inline bool is_letter_or_figure(unsigned char letter) {
  return is_digit(static_cast<char>(letter)) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

inline bool is_null_move(std::string_view word) {
  while (word.ends_with('!') || word.ends_with('?')) word.remove_suffix(1);
  return is_among(word, {"--", "Z0", "@@@@", "0000", "<>", "null", "pass"});
}

// Any symbol, and the few annotations that are letters: novelty, diagram, editor's remark.
inline bool is_annotation(std::string_view word) {
  return (std::ranges::none_of(word, is_letter_or_figure) ||
          is_among(word, {"N", "TN", "D", "RR", "e.p.", "e.p", "ep", "ch", "mate"})) &&
         !is_null_move(word);
}

// Or with a result. Castling and a null move may be written in zeros.
inline bool begins_with_number(std::string_view word) {
  return is_digit(word[0]) && word != "0000" && (!word.starts_with("0-0") || word == "0-0.5");
}

inline std::string_view without_number(std::string_view word) {
  if (begins_with_number(word)) {
    while (!word.empty() && is_digit(word[0])) word.remove_prefix(1);
  }
  while (word.starts_with('.')) word.remove_prefix(1);
  return word;
}

// "Qg20-1" is a move and a result with no space between them.
inline std::string_view without_joined_result(std::string_view word) {
  if (word.size() < 5 || !is_digit(word.back())) return word;
  for (const std::string_view result : {"1-0", "0-1", "1/2-1/2"}) {
    if (!word.ends_with(result)) continue;
    const std::string_view move = word.substr(0, word.size() - result.size());
    if (move.find_first_of("abcdefghO") != std::string_view::npos) return move;
  }
  return word;
}

inline std::string_view without_closing_symbols(std::string_view word) {
  while (!word.empty() && !is_letter_or_figure(word.back())) word.remove_suffix(1);
  return word;
}

}  // namespace shahmat::pgn
