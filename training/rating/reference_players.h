#pragma once

#include "arena/player.h"
#include "rundir/rating/scale.h"

namespace shahmat {

// It plays on the CPU, whatever the device of its opponent.
std::unique_ptr<Player> make_reference_player(const Reference& reference);

}  // namespace shahmat
