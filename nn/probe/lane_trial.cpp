#include "nn/probe/lane_trial.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "nn/probe/probe.h"

namespace shahmat {

size_t fill_lane(Lane& lane, std::span<const Leaf> leaves, size_t first, size_t positions) {
  const BatchBuffers buffers = lane.buffers();
  size_t rows = 0;
  uint32_t moves = 0;
  for (; rows < positions && moves + kMaxMoves <= buffers.priors.size(); ++rows)
    moves = buffers.write(rows, moves, leaves[(first + rows) % leaves.size()]);
  buffers.move_starts[rows] = moves;
  return rows;
}

double lane_speed(Lane& lane, std::span<const Leaf> leaves) {
  constexpr int kBatches = 5;
  const size_t rows = fill_lane(lane, leaves, 0, lane.buffers().rows());
  double least = HUGE_VAL;
  for (int batch = 0; batch < kBatches; ++batch) {
    const Stopwatch clock;
    lane.run(rows);
    least = std::min(least, clock.seconds());
  }
  return static_cast<double>(rows) / least;
}

LaneTrial try_lane(Lane& lane, std::span<const Leaf> expected, size_t first, size_t positions) {
  const BatchBuffers buffers = lane.buffers();
  const size_t rows = fill_lane(lane, expected, first, positions);
  std::ranges::fill(buffers.values, NAN);
  std::ranges::fill(buffers.priors, NAN);

  LaneTrial trial{0, static_cast<double>(lane.run(rows)) / static_cast<double>(rows)};
  Leaf seen;
  for (size_t row = 0; row < rows; ++row) {
    buffers.read(row, seen);
    trial.error =
        std::max(trial.error, largest_difference(expected[(first + row) % expected.size()], seen));
  }
  return trial;
}

double rounding_bar(Precision precision) {
  if (precision == Precision::Fp16) return 0.005;
  return precision == Precision::Bf16 ? 0.04 : 0.0002;
}

}  // namespace shahmat
