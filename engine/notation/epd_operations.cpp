#include "engine/notation/epd_operations.h"

#include "base/text.h"

namespace shahmat {

std::map<std::string, std::string> epd_operations(std::string_view line) {
  constexpr size_t kFields = 4, kFieldsWithCounters = 6;
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (const char letter : line) {
    quoted = quoted != (letter == '"');
    if (letter == ';' && !quoted) {
      parts.emplace_back();
    } else if (letter != '"') {
      parts.back() += static_cast<uint8_t>(letter) < ' ' ? ' ' : letter;
    }
  }
  std::map<std::string, std::string> operations;
  for (const std::string& part : parts) {
    const std::vector<std::string_view> words = split_words(part);
    size_t first = &part == parts.data() ? kFields : 0;
    while (first > 0 && first < std::min(words.size(), kFieldsWithCounters) &&
           parse_number<int64_t>(words[first]))
      ++first;
    if (first < words.size())
      operations[std::string(words[first])] = join(std::span(words).subspan(first + 1));
  }
  return operations;
}

}  // namespace shahmat
