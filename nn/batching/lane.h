#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "engine/search/evaluator.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/encoding/lc0_policy.h"

namespace shahmat {

// Win, draw, loss and moves left.
constexpr size_t kValuesPerPosition = 4;

// A batch has room for this many moves, which is twice what positions have on average.
constexpr size_t move_capacity(size_t positions) { return 64 * positions + kMaxMoves; }

// All that goes to a device for one batch, and all that comes back.
struct BatchBuffers {
  std::span<PackedPlanes> planes;
  std::span<uint32_t> move_starts;     // for each position, and then the end of the last
  std::span<uint16_t> policy_outputs;  // for each move
  std::span<float> values;             // kValuesPerPosition for each position
  std::span<float> priors;             // for each move

  // Returns where the next row's moves begin.
  uint32_t write(size_t row, uint32_t first_move, const Leaf& leaf) const {
    planes[row] = encode_planes(leaf.history);
    move_starts[row] = first_move;
    const Color mover = leaf.position().mover();
    for (const Move move : leaf.moves) policy_outputs[first_move++] = policy_output(move, mover);
    return first_move;
  }

  void read(size_t row, Leaf& leaf) const {
    const float* own = &values[kValuesPerPosition * row];
    leaf.wdl = {own[0], own[1], own[2]};
    leaf.moves_left = own[3];
    std::ranges::copy(of_moves(priors, row), leaf.priors.begin());
  }

  template <typename T>
  std::span<T> of_moves(std::span<T> all, size_t row) const {
    return all.subspan(move_starts[row], move_starts[row + 1] - move_starts[row]);
  }
};

// One batch's way to a device and back. Several lanes of one device run at once.
class Lane {
 public:
  virtual ~Lane() = default;

  virtual BatchBuffers buffers() = 0;
  // Returns when the first `positions` have their results. The number returned is how many had to
  // be evaluated again in fp32.
  virtual size_t run(size_t positions) = 0;
};

}  // namespace shahmat
