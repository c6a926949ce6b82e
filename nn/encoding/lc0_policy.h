#pragma once

#include <array>
#include <vector>

#include "engine/board/move.h"

namespace shahmat {

constexpr int kPolicyPlanes = 80;  // 73 are used

constexpr int kPolicyOutputs = 64 * kPolicyPlanes;
constexpr int kPolicyIndices = 1858;

// The output of Lc0's convolutional policy head that holds this move's logit: 64 * plane + origin.
int policy_output(Move move, Color mover);

// White's moves that have an output, in the order of Lc0's records. But for a promotion, a queen
// stands for whatever moves.
std::vector<Move> policy_moves();

// For each such output, the move's index in Lc0's records and its dense policy head; -1 if no move
// has that output.
const std::array<int16_t, kPolicyOutputs>& policy_indices();

inline int policy_index(Move move, Color mover) {
  return policy_indices()[policy_output(move, mover)];
}

}  // namespace shahmat
