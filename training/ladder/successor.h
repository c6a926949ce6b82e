#pragma once

#include "training/learner/learner.h"

namespace shahmat {

// A network that learns from a run's games, to take over from the run's own. Its folder is a run
// too, with settings, checkpoints and metrics, so it resumes as any does.
class Successor {
 public:
  // Gives the folder its settings, its first checkpoint and its teacher, if it has one.
  static void create(const RunDirectory& folder, const Settings& settings, const Checkpoint& first,
                     const std::optional<Network>& teacher);

  // `teaching` makes the teacher's evaluator.
  Successor(const RunDirectory& folder, const Learner& elder, const LearnerHardware& hardware,
            const std::function<std::unique_ptr<Evaluator>(const Network&)>& teaching,
            const Notify& notify, const std::stop_token& stop);

  Learner& learner() { return learner_; }
  const Learner& learner() const { return learner_; }

 private:
  const Settings settings_;
  const RunConfig config_;
  LearnerClaim claim_;
  std::unique_ptr<ShardFeed> feed_;
  Learner learner_;
};

}  // namespace shahmat
