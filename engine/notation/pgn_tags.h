#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shahmat {

// Names and values, in UTF-8.
using PgnTags = std::vector<std::pair<std::string, std::string>>;

// Whether the text begins as a tag does: a bracket, a name and a quote.
bool begins_with_tag(std::string_view text);
// Removes a tag from the start of a line, which is at its bracket. Quotes within the value need
// not be escaped, and those around it may be missing.
PgnTags::value_type take_tag(std::string_view& line);

// That of the last tag of this name, in any case; empty if there is none.
std::string_view tag_value(const PgnTags& tags, std::string_view name);
// As "", "?" and "????.??.??" do.
bool says_unknown(std::string_view value);

enum class Variant : uint8_t { Standard, Chess960, Other };
Variant variant_of(const PgnTags& tags);

// 0 for none, and nothing if the value is not understood.
std::optional<int> parse_rating(std::string_view value);
// The lower of the two ratings, if both are given.
std::optional<int> lower_rating(const PgnTags& tags);
// The time that the time control gives a player for 40 moves; infinite for a game with no clock,
// and nothing if it is not understood.
std::optional<double> seconds_for_forty_moves(const PgnTags& tags);

}  // namespace shahmat
