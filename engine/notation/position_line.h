#pragma once

#include <optional>
#include <string_view>

#include "engine/board/game.h"

// Files with a position on each line: books, test suites, batches.
namespace shahmat {

// FEN, EPD, or what UCI's `position` takes; a FEN may be followed by `moves ...`. Nothing for a
// blank line or a # comment. Throws InputError.
std::optional<Game> parse_position_line(std::string_view line);

// Whether it is meant as one, though it may be bad.
bool looks_like_position_line(std::string_view line);

}  // namespace shahmat
