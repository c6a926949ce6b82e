#include "engine/notation/pgn_tags.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "base/decoding.h"
#include "base/text.h"
#include "base/typed_text.h"
#include "engine/notation/pgn_words.h"

namespace shahmat {
namespace {

std::string_view after_spaces(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  return text;
}

std::string_view take_name(std::string_view& text) {
  text = after_spaces(text.substr(1));
  size_t length = 0;
  while (length < text.size() && static_cast<uint8_t>(text[length]) > ' ' && text[length] != '"' &&
         text[length] != ']' && text[length] != '[') {
    ++length;
  }
  const std::string_view name = text.substr(0, length);
  text = after_spaces(text.substr(length));
  return name;
}

bool closes_tag(std::string_view text, size_t quote) {
  return quote != std::string_view::npos && after_spaces(text.substr(quote + 1)).starts_with(']');
}

// A quote before a bracket, unless the next quote is one too and no other tag lies between.
size_t find_closing_quote(std::string_view text) {
  for (size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] != '"' || !closes_tag(text, at)) continue;
    const std::string_view rest = after_spaces(text.substr(text.find(']', at) + 1));
    if (rest.starts_with('[') || !closes_tag(rest, rest.find('"'))) return at;
  }
  return std::string_view::npos;
}

// Any other backslash is one of a path that its writer did not escape.
std::string unescaped(std::string_view value) {
  constexpr auto kEscapes = std::to_array<Replacement>({{R"(\\)", R"(\)"}, {R"(\")", R"(")"}});
  return value.find('\\') == std::string_view::npos ? as_utf8(value)
                                                    : as_utf8(with_replacements(value, kEscapes));
}

}  // namespace

bool begins_with_tag(std::string_view text) {
  if (!text.starts_with('[')) return false;
  const std::string_view name = take_name(text);
  return !name.empty() && pgn::is_letter_or_figure(name[0]) && text.starts_with('"');
}

PgnTags::value_type take_tag(std::string_view& line) {
  const std::string_view name = take_name(line);
  const bool quoted = line.starts_with('"');
  if (quoted) line.remove_prefix(1);
  size_t end = quoted ? find_closing_quote(line) : line.find(']');
  const bool closed = end != std::string_view::npos;
  if (!closed) end = line.rfind('"');
  std::string value = unescaped(line.substr(0, end));
  line.remove_prefix(closed ? line.find(']', end) + 1 : line.size());
  return {as_utf8(name), std::move(value)};
}

std::string_view tag_value(const PgnTags& tags, std::string_view name) {
  const auto folded = [](char letter) { return letter | 0x20; };
  for (const auto& tag : std::views::reverse(tags)) {
    if (std::ranges::equal(tag.first, name, {}, folded, folded)) return trim(tag.second);
  }
  return {};
}

Variant variant_of(const PgnTags& tags) {
  std::string name = lower_case(tag_value(tags, "Variant"));
  std::erase_if(name, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
  if (name.ends_with("chess")) name.resize(name.size() - 5);
  // Servers also put a game's speed here, or how its start was chosen.
  constexpr auto kStandard = std::to_array<std::string_view>(
      {"",       "?",         "none",          "standard",       "std",
       "normal", "regular",   "orthodox",      "classic",        "classical",
       "fide",   "western",   "international", "rapid",          "blitz",
       "bullet", "lightning", "untimed",       "correspondence", "fromposition",
       "setup",  "thematic",  "odds",          "chess324"});
  constexpr auto kChess960 = std::to_array<std::string_view>(
      {"frc", "dfrc", "freestyle", "wild/fr", "doublefischerrandom"});
  if (std::ranges::count(kStandard, name) > 0) return Variant::Standard;
  const bool is_chess960 = std::ranges::count(kChess960, name) > 0 || name.starts_with("960") ||
                           name.starts_with("chess960") || name.starts_with("fischer");
  return is_chess960 ? Variant::Chess960 : Variant::Other;
}

bool says_unknown(std::string_view value) {
  return value.find_first_not_of("?.-:* ") == std::string_view::npos;
}

std::optional<int> parse_rating(std::string_view value) {
  if (says_unknown(value)) return 0;
  if (value.ends_with('?')) value.remove_suffix(1);  // provisional
  const auto rating = parse_typed_number(value);
  return rating && std::abs(*rating) < 1e6 ? std::optional<int>(std::lround(*rating))
                                           : std::nullopt;
}

std::optional<int> lower_rating(const PgnTags& tags) {
  const int lower = std::min(parse_rating(tag_value(tags, "WhiteElo")).value_or(0),
                             parse_rating(tag_value(tags, "BlackElo")).value_or(0));
  return lower > 0 ? std::optional(lower) : std::nullopt;
}

}  // namespace shahmat
