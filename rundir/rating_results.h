#pragma once

#include "base/host/pinned_folder.h"
#include "base/random.h"
#include "base/text.h"
#include "rundir/layout/run_directory.h"
#include "rundir/rating/rating_fit.h"

namespace shahmat {

// A network goes by its file's name.
struct RatingResult : Encounter {
  uint64_t nodes = 0;  // a network's, for a move
  // An earlier release played it, with no references but random moves.
  bool is_earlier = false;
};

// All of a run's, in the order of their writers. A damaged line is named and passed over.
std::vector<RatingResult> read_rating_results(const RunDirectory& run, const Notify& notify);

// One process's results, and those that the run had when it began.
class RatingLog {
 public:
  RatingLog(RunDirectory run, const Notify& notify);

  const std::vector<RatingResult>& results() const { return results_; }
  // For the openings of the next result, which no other result of the run has had.
  uint64_t next_seed(uint64_t seed) {
    return derive_seed(derive_seed(seed, number()), results_.size());
  }
  void record(const RatingResult& result);

 private:
  uint64_t number();

  RunDirectory run_;
  PinnedFolder pinned_;
  std::vector<RatingResult> results_;
  uint64_t number_ = 0;
};

}  // namespace shahmat
