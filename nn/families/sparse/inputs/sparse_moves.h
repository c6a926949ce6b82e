#pragma once

#include "nn/families/sparse/inputs/sparse_survey.h"

namespace shahmat::sparse {

// Appends the origin and destination rows to the outputs, and classifies each move.
void add_moves(const Position& position, const Survey& survey, std::span<const Move> moves,
               Features& features);

}  // namespace shahmat::sparse
