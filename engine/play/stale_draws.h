#pragma once

#include "engine/board/game.h"
#include "engine/search/tree.h"

namespace shahmat {

// The root has moved on to the end of `history`, so a cycle that began on the way there is a draw
// no longer. Takes such draws out of the tree, with the proofs and values that rest on them; their
// moves become unvisited. Returns false if the root itself rests on them.
bool remove_stale_draws(Tree& tree, History history);

}  // namespace shahmat
