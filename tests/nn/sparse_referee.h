#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/board/position.h"

// The sparse features from their definitions, by walking a board square by square. It asks a
// Position only what stands where, and knows nothing of the tables' sizes or places.
namespace shahmat::referee {

using Cell = std::pair<std::string, std::vector<int>>;  // a table's name, and coordinates in it

struct Verdict {
  std::vector<Cell> inputs;              // in no order
  std::vector<Cell> outputs;             // in the order of Features::outputs
  std::vector<std::vector<Cell>> moves;  // for each, its origin and then its classes
};

Verdict examine(const Position& position, std::span<const Move> moves);

}  // namespace shahmat::referee
