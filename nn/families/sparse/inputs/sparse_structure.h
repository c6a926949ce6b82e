#pragma once

#include "nn/families/sparse/inputs/sparse_survey.h"

namespace shahmat::sparse {

// Writes the input rows that describe pawns, kings, pins and material, and returns their end.
// `reach` is by colour.
uint16_t* add_structure(const Position& position, const std::array<Reach, 2>& reach,
                        uint16_t* rows);

}  // namespace shahmat::sparse
