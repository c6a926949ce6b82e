#pragma once

#include "engine/notation/move_tree.h"
#include "engine/notation/pgn_reader.h"

namespace shahmat {

// Of a game that was read with PgnVisitor::keeps_tokens. What cannot be played, from a null or
// illegal move or the tree's limit on, is kept as a comment.
MoveTree annotated_tree(const PgnGame& game);

}  // namespace shahmat
