#pragma once

#include <map>

#include "base/files.h"
#include "base/text.h"
#include "engine/board/game.h"

namespace shahmat {

// A position of a test suite, and what solves it. It has at least one of the three conditions.
struct Problem {
  std::string id;  // its line's number, if it has none
  Game game;
  std::vector<Move> best{}, avoided{};
  int mate = 0;                  // in at most so many moves
  std::map<Move, int> points{};  // as in the Strategic Test Suite
};

// Reads EPD, packed or not. Lines that are bad, or ask for nothing, are skipped and reported.
// Throws InputError if the file is damaged, past a limit, or has no problems.
std::vector<Problem> read_suite(const fs::path& path, const Notify& skipped);

}  // namespace shahmat
