#pragma once

#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "engine/board/game.h"

namespace shahmat {

// Openings from EPD, FEN or PGN, told apart by content, in a file that may be packed or an archive.
// Bad lines, bad games and finished games are skipped and reported. Throws InputError if the file
// is damaged or past a limit, or if there are no openings.
std::vector<Game> read_book(const fs::path& path, const Notify& notify);

}  // namespace shahmat
