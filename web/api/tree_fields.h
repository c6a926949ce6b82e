#pragma once

#include "engine/notation/move_tree.h"
#include "web/api/request.h"

// A game's `variations` and `notes`, as docs/api.md describes them.
namespace shahmat::web {

// `game` is the request's own. Throws InputError.
MoveTree tree_of(const Request& request, const Game& game);
Json tree_fields(const MoveTree& tree, bool chess960);

}  // namespace shahmat::web
