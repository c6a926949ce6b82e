#pragma once

#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "engine/board/game.h"

namespace shahmat {

// Openings from an EPD, FEN or PGN file, plain, gzip or zstd, told apart by content. Bad PGN games
// and finished ones are skipped and reported. Throws InputError for a bad position, with its line,
// or if there are no openings.
std::vector<Game> read_book(const fs::path& path, const Notify& notify);

// A few random moves, which vary the games of players that would repeat themselves.
Game random_opening(bool chess960, Random& random);

}  // namespace shahmat
