#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

// Text as people type, paste and save it.
namespace shahmat {

using Replacement = std::pair<std::string_view, std::string_view>;
std::string with_replacements(std::string_view text, std::span<const Replacement> replacements);
// With ASCII for the spaces, dashes and quotes that editors and web pages put in.
std::string with_plain_punctuation(std::string_view text);
// Trimmed, and without the quotes around it if it has any.
std::string_view unquoted(std::string_view text);

// Also as +5, 1e6 or 1_000_000.
std::optional<double> parse_typed_number(std::string_view text);
std::optional<int64_t> parse_typed_integer(std::string_view text);

}  // namespace shahmat
