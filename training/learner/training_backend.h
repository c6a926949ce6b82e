#pragma once

#include "nn/host/backend.h"
#include "training/config/run_config.h"
#include "training/parallel/ranks.h"
#include "training/trainer/trainer.h"

namespace shahmat {

struct LearnerHardware {
  Device device{};
  int threads = 1;
  Ranks* ranks = nullptr;  // none for a learner alone
  // Whether networks and checkpoints are written by a thread of their own.
  bool writes_beside = false;
  TrainerMaker make_trainer{};  // in place of the device's own
};

// The training half of a Backend.
class TrainingBackend {
 public:
  virtual ~TrainingBackend() = default;

  // Throws InputError unless it can train such a network.
  virtual void check_trains(const Family& family) const = 0;
  // Throws InputError unless it can go on from this state.
  virtual void check_resumes(const TrainerState& /*state*/) const {}
  // It has checked the device's arithmetic, as far as it can.
  virtual std::unique_ptr<Trainer> trainer(const TrainerState& state, const RunConfig& config,
                                           const LearnerHardware& hardware,
                                           const Notify& notify) const = 0;
  virtual std::unique_ptr<RankGroup> rank_group(const Store& store, const Placement& place,
                                                Device device) const = 0;
};

// Each program defines this.
const TrainingBackend& training_backend();

}  // namespace shahmat
