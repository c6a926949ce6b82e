#pragma once

#include <span>
#include <string>
#include <string_view>

#include "engine/board/game.h"

namespace shahmat {

// Castling is e1g1, or king-takes-rook in Chess960 and wherever e1g1's form cannot express it.
std::string to_uci(Move move, bool chess960 = false);

// Accepts both forms of castling. Move::none() if the text is not a legal move.
Move find_uci_move(const Position& position, std::string_view text);

std::string to_san(const Position& position, Move move);

// In ASCII: with letters for figurines, 1/2 for ½, and without the glyphs of annotators.
std::string in_plain_notation(std::string_view text);

// Without the punctuation, which tells no two moves apart: Nbd7, ed5, e8Q, OOO.
std::string without_move_marks(std::string_view text);

// Accepts what people write: 0-0, e8Q, Ng1-f3, e2e4, ♘f3, marks such as !?. Throws InputError.
Move parse_san(const Position& position, std::string_view text);

constexpr size_t kMaxGamePlies = 20000;

// `startpos|fen F [moves ...]`, as after UCI's `position`. Throws InputError.
Game parse_game_line(std::span<const std::string_view> words);
std::string to_game_line(const Game& game, bool chess960);

}  // namespace shahmat
