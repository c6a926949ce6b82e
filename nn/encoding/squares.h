#pragma once

#include "nn/encoder.h"

namespace shahmat {

// What stands on each square as the mover sees the board, and a policy_output() for each move: the
// plainest inputs, for users' models. docs/python.md gives the codes.
const Encoder& squares_encoder();

}  // namespace shahmat
