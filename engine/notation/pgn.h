#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/board/game.h"
#include "engine/notation/move_tree.h"
#include "engine/notation/pgn_reader.h"

namespace shahmat {

// 1-0, 0-1, 1/2-1/2, or * for none.
std::string result_text(std::optional<Result> result);
std::optional<Result> parse_result(std::string_view text);
// That of a mate, a stalemate or a dead position, which no record can overrule.
std::optional<Result> result_on_the_board(const Game& game);

// Adds the Result tag, and those for the starting position, to `tags`. There may be a comment
// for each move; empty ones are left out.
std::string to_pgn(const Game& game, PgnTags tags, std::optional<Result> result, bool chess960,
                   std::string_view closing_comment, std::span<const std::string> comments = {});
std::string to_pgn(const MoveTree& tree, PgnTags tags, std::optional<Result> result, bool chess960);

}  // namespace shahmat
