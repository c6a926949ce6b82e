#pragma once

#include <stop_token>

#include "base/text.h"
#include "rundir/heartbeat.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {

// The right to be a run's one learner.
class LearnerClaim {
 public:
  // Throws InputError if a learner is alive. A dead one's claim is taken over: at once if it ran
  // on this machine, and otherwise when its heartbeat has not changed for `lease_seconds`.
  LearnerClaim(RunDirectory run, const Notify& notify, const std::stop_token& stop = {},
               double lease_seconds = 20);

  uint64_t number() const { return number_; }
  Heartbeat& heartbeat() { return *heartbeat_; }
  // Throws Error if a later learner has taken over, or the run is gone. Called before publishing.
  void confirm() const;

 private:
  RunDirectory run_;
  uint64_t number_;
  Descriptor lock_;
  std::unique_ptr<Heartbeat> heartbeat_;
};

fs::path newest_learner_heartbeat(const RunDirectory& run);
Json read_learner_state(const RunDirectory& run);

// Whether that learner has spent the budget of the run's newest settings, and saved.
bool is_finished(const RunDirectory& run, const Json& learner_state);

}  // namespace shahmat
