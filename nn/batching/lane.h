#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "engine/search/evaluator.h"
#include "nn/encoder.h"

namespace shahmat {

// Win, draw, loss and moves left.
constexpr size_t kValuesPerPosition = 4;

// A batch has room for this many moves, which is twice what positions have on average.
constexpr size_t move_capacity(size_t positions) { return 64 * positions + kMaxMoves; }

inline void read_results(const float* values, std::span<const float> priors, Leaf& leaf) {
  leaf.wdl = {values[0], values[1], values[2]};
  leaf.moves_left = values[3];
  std::ranges::copy(priors, leaf.priors.begin());
}

// All that goes to a device for one batch, and all that comes back.
struct BatchBuffers {
  const Encoder* encoder;
  std::span<std::byte> positions, moves;  // its records
  std::span<uint32_t> move_starts;        // for each position, and then the end of the last
  std::span<float> values;                // kValuesPerPosition for each position
  std::span<float> priors;                // for each move

  size_t rows() const { return move_starts.size() - 1; }
  std::byte* position(size_t row) const { return &positions[row * encoder->position_bytes]; }
  std::byte* move(size_t number) const { return &moves[number * encoder->move_bytes]; }

  // Returns where the next row's moves begin.
  uint32_t write(size_t row, uint32_t first_move, const Leaf& leaf) const {
    encoder->encode(leaf.history, leaf.moves, position(row), move(first_move));
    move_starts[row] = first_move;
    return first_move + leaf.moves.size();
  }

  void read(size_t row, Leaf& leaf) const {
    read_results(&values[kValuesPerPosition * row], priors_of(row), leaf);
  }

  std::span<float> priors_of(size_t row) const {
    return priors.subspan(move_starts[row], move_starts[row + 1] - move_starts[row]);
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

struct DevicePath;
// For tests, which make a path fail or lie.
using LaneWrapper = std::function<std::unique_ptr<Lane>(const DevicePath&, std::unique_ptr<Lane>)>;

}  // namespace shahmat
