#pragma once

#include <algorithm>

#include "engine/board/game.h"

// A search ends a line at a position's third occurrence, as the rules do. It also ends one at the
// second, if the first lies below the root: whoever could avoid the cycle could have done so the
// first time round. An occurrence at the root or before it is past avoiding, and proves nothing.
// Stockfish draws the line at the same place.
namespace shahmat {

// How many plies below the root the last position stood before, or 0 if it did not stand there.
// The root is the last of the line's first `root_length` positions.
inline size_t cycle_start(History line, size_t root_length) {
  if (line.back().repetitions() == 0) return 0;
  const History below = line.subspan(root_length, line.size() - root_length - 1);
  const auto earlier = std::ranges::find(below, line.back().key(), &Position::key);
  return earlier == below.end() ? 0 : earlier - below.begin() + 1;
}

}  // namespace shahmat
