#include "base/typed_text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace shahmat {
namespace {

// Bytes 0x80 to 0x9F. The five that Windows-1252 leaves out become the replacement character.
constexpr std::u16string_view kWindows1252 =
    u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
static_assert(kWindows1252.size() == 32);

// Of the character that begins the text, or 0 if it is not UTF-8.
size_t utf8_length(std::string_view text) {
  const auto byte = [&](size_t i) { return i < text.size() ? static_cast<uint8_t>(text[i]) : 0; };
  const int first = byte(0);
  if (first < 0x80) return 1;
  if (first < 0xC2 || first > 0xF4) return 0;
  const size_t length = 2 + (first >= 0xE0 ? 1 : 0) + (first >= 0xF0 ? 1 : 0);
  for (size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  const bool overlong = (first == 0xE0 && byte(1) < 0xA0) || (first == 0xF0 && byte(1) < 0x90);
  const bool no_character = (first == 0xED && byte(1) > 0x9F) || (first == 0xF4 && byte(1) > 0x8F);
  return overlong || no_character ? 0 : length;
}

std::string bare_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string bare(text);
  std::erase(bare, '_');
  return bare;
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

void append_utf8(std::string& text, char32_t character) {
  const int followers =
      (character >= 0x80 ? 1 : 0) + (character >= 0x800 ? 1 : 0) + (character >= 0x10000 ? 1 : 0);
  constexpr std::array<char32_t, 4> kLeaders{0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLeaders[followers] | character >> (6 * followers));
  for (int i = followers - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (character >> (6 * i) & 0x3F));
}

std::string as_utf8(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string converted;
  while (!text.empty()) {
    const size_t length = utf8_length(text);
    const auto byte = static_cast<uint8_t>(text[0]);
    converted += text.substr(0, length);
    if (length == 0) append_utf8(converted, byte < 0xA0 ? kWindows1252[byte - 0x80] : byte);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return converted;
}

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
