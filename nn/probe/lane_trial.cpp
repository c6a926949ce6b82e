#include "nn/probe/lane_trial.h"

#include <algorithm>

#include "nn/probe/probe.h"

namespace shahmat {

LaneTrial try_lane(Lane& lane, std::span<const Leaf> expected, size_t first, size_t positions) {
  const BatchBuffers buffers = lane.buffers();
  const auto leaf_of = [&](size_t row) -> const Leaf& {
    return expected[(first + row) % expected.size()];
  };
  size_t rows = 0;
  uint32_t moves = 0;
  for (; rows < positions && moves + kMaxMoves <= buffers.priors.size(); ++rows)
    moves = buffers.write(rows, moves, leaf_of(rows));
  buffers.move_starts[rows] = moves;
  std::ranges::fill(buffers.values, NAN);
  std::ranges::fill(buffers.priors, NAN);

  LaneTrial trial{0, static_cast<double>(lane.run(rows)) / static_cast<double>(rows)};
  Leaf seen;
  for (size_t row = 0; row < rows; ++row) {
    buffers.read(row, seen);
    trial.error = std::max(trial.error, largest_difference(leaf_of(row), seen));
  }
  return trial;
}

double rounding_bar(Precision precision) {
  if (precision == Precision::Fp16) return 0.005;
  return precision == Precision::Bf16 ? 0.04 : 0.0002;
}

}  // namespace shahmat
