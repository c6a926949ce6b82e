#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/report/json.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {

using Scalars = std::vector<std::pair<std::string, double>>;

// Appends to one learner's JSON Lines and TensorBoard files.
class MetricsWriter {
 public:
  MetricsWriter(const RunDirectory& run, uint64_t learner);

  // Values that are not finite are left out.
  void write(uint64_t step, const Scalars& scalars);

 private:
  fs::path lines_, events_;
};

// About `count` of the learners' lines, spread evenly over the run, with each learner's first and
// the last. It reads only those, so its time does not grow with the steps. Steps that a resumed
// run did again appear once.
std::vector<Json> sample_metrics(const RunDirectory& run, size_t count);

}  // namespace shahmat
