#pragma once

#include "engine/board/game.h"

namespace shahmat {

// books/builtin.pgn, which is compiled into the program, in an order that follows from the seed.
std::vector<Game> builtin_book(uint64_t seed);

}  // namespace shahmat
