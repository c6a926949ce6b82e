#pragma once

#include "base/text.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {

enum class Axis : uint8_t { Minutes, Positions };

// A network of a run, and how much training it had had.
struct Milestone {
  fs::path path;
  double minutes = 0, positions = 0;

  double along(Axis axis) const { return axis == Axis::Minutes ? minutes : positions; }
};

// The newest network, and then those nearest to a half of its training, a quarter, and so on, as
// far as the run has one near. Throws InputError if it has no trained network.
std::vector<Milestone> milestones_of(const RunDirectory& run, Axis axis, size_t most);

}  // namespace shahmat
