#pragma once

#include <set>

#include "base/report/json.h"
#include "base/text.h"
#include "training/learner/training_backend.h"
#include "training/window/batch_supply.h"

namespace shahmat {

// What every rank of a learner has a copy of: the window and the trainer. Each change that rank 0
// makes to its own is passed on, and the others make it too.
class Replica {
 public:
  // Checks the device's arithmetic, and rehearses a step on it.
  Replica(const RunConfig& config, const TrainerState& state, uint64_t random_state,
          const LearnerHardware& hardware, Notify notify);

  // Removes the games at the ascending places `left_out`, and adds the rest. Throws InputError,
  // having added nothing, if a game breaks the rules.
  void add(const std::string& shard, std::vector<GameRecord>& games,
           const std::vector<size_t>& left_out = {});
  void trim(uint64_t positions_so_far);
  void leave_out(const std::set<std::string>& workers);
  // The window must stay as it is for `certain` steps, this one included.
  void begin_step(double learning_rate, size_t certain);
  // Gives every rank the trainer of rank 0, and returns how many differed.
  int align();

  // For rank 0: lets the others go from this replica, for one of another network.
  static void begin_anew(Ranks& ranks);
  // For the other ranks: follows rank 0 until it ends, or begins anew, which returns true. Shards
  // are read below `root`.
  bool follow(const fs::path& root);

  Losses held_out_losses(uint64_t seed, size_t batches);
  ReplayWindow& window() { return window_; }
  const ReplayWindow& window() const { return window_; }
  Trainer& trainer() const { return *trainer_; }
  uint64_t random_state() const { return batches_.random_state(); }
  int ranks() const { return ranks_ != nullptr ? ranks_->place().size : 1; }

 private:
  void pass_on(const Json& order);
  void obey(const Json& order, const fs::path& root);
  void within_memory(const std::function<void()>& work);

  const RunConfig& config_;
  Ranks* ranks_;
  int threads_;
  Notify notify_;
  std::unique_ptr<Trainer> trainer_;
  ReplayWindow window_;
  BatchSupply batches_;
};

// Reading losses waits for the GPU, so it is done this seldom.
constexpr size_t kMostUnfinishedSteps = 32;

}  // namespace shahmat
