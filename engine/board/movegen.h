#pragma once

#include <utility>
#include <vector>

#include "engine/board/position.h"

namespace shahmat {

// The order is the generator's own, and may change between releases.
void generate_legal_moves(const Position& position, MoveList& moves);
MoveList legal_moves(const Position& position);
int count_legal_moves(const Position& position);
// Those of one type of piece to one square, at a fraction of the cost.
MoveList legal_moves_to(const Position& position, PieceType type, Square to);

// The number of move sequences of the given length.
uint64_t perft(const Position& position, int depth);

// Throws InputError for a depth outside 1 to 15.
void check_perft_depth(int depth);
// The same for each first move, in canonical order. Checks the depth.
std::vector<std::pair<Move, uint64_t>> perft_by_move(const Position& position, int depth);

}  // namespace shahmat
