#include "base/typed_text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/decoding.h"
#include "base/text.h"

namespace shahmat {
namespace {

std::string bare_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string bare(text);
  std::erase(bare, '_');
  return bare;
}

}  // namespace

std::string with_replacements(std::string_view text, std::span<const Replacement> replacements) {
  std::string changed;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(
        replacements, [&](const Replacement& entry) { return text.starts_with(entry.first); });
    const bool kept = found == replacements.end();
    changed += kept ? text.substr(0, 1) : found->second;
    text.remove_prefix(kept ? 1 : found->first.size());
  }
  return changed;
}

std::string with_plain_punctuation(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  constexpr auto kPlain = std::to_array<Replacement>({{"\uFEFF", ""},
                                                      {"\u200B", ""},
                                                      {"\u00A0", " "},
                                                      {"\u2009", " "},
                                                      {"\u202F", " "},
                                                      {"‑", "-"},
                                                      {"–", "-"},
                                                      {"—", "-"},
                                                      {"−", "-"},
                                                      {"…", "..."},
                                                      {"“", "\""},
                                                      {"”", "\""},
                                                      {"‘", "'"},
                                                      {"’", "'"}});
  return with_replacements(as_utf8(text), kPlain);
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return quoted ? trim(text.substr(1, text.size() - 2)) : text;
}

std::optional<double> parse_typed_number(std::string_view text) {
  return parse_number<double>(bare_number(text));
}

std::optional<int64_t> parse_typed_integer(std::string_view text) {
  if (const auto exact = parse_number<int64_t>(bare_number(text))) return exact;
  const auto number = parse_typed_number(text);
  if (number && std::abs(*number) < 9e18 && *number == std::floor(*number))
    return static_cast<int64_t>(*number);
  return std::nullopt;
}

}  // namespace shahmat
