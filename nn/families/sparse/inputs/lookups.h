#pragma once

#include <array>

#include "nn/families/sparse/inputs/computed_attacks.h"
#include "nn/kernels/device_code.h"

// What the CPU looks up in tables while it finds the features, a GPU works out.
namespace shahmat::sparse {

using computed::beside;

#ifdef __CUDACC__
using computed::attacks_of, computed::between, computed::bishop_attacks, computed::diagonals,
    computed::king_attacks, computed::knight_attacks, computed::rook_attacks, computed::straights;

template <auto Function>
SHAHMAT_DEVICE int looked_up(uint8_t code) {
  return Function(code);
}
#else
template <auto Function>
int looked_up(uint8_t code) {
  static constexpr auto kTable = [] {
    std::array<uint8_t, 256> table{};
    for (unsigned each = 0; each < table.size(); ++each) table[each] = Function(each);
    return table;
  }();
  return kTable[code];
}
#endif

}  // namespace shahmat::sparse
