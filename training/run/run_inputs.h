#pragma once

#include "training/config/run_sources.h"
#include "training/learner/shard_feed.h"
#include "training/run/run.h"

namespace shahmat {

// The NET `init`, unless the run has begun. Throws InputError if the run cannot be used, or began
// from another network.
std::optional<Network> initial_network(const std::optional<std::string>& init,
                                       const RunDirectory& run, const Notify& notify);

// A run's parent, teacher and data: those of the options, or else those that it has stored.
class RunInputs {
 public:
  enum class Games : uint8_t { OwnSelfplay, AsGivenOrStored };

  RunInputs(const RunOptions& options, Games games, const Notify& notify);

  const std::optional<Network>& init() const { return init_; }
  const std::optional<Network>& teacher() const { return teacher_; }
  // Empty if there is none.
  fs::path teacher_file() const { return teacher_ ? sources_.teacher_file(run_) : fs::path(); }
  bool has_data() const { return !sources_.data.empty(); }
  // Reports shards that have gone since the last start.
  std::unique_ptr<ShardFeed> open_feed(uint64_t seed, bool repeat);
  // Throws InputError if an earlier release's run learned from --data, which it did not store.
  void check_against(const Checkpoint& checkpoint) const;

  // Once the run is claimed.
  void store() const;
  Provenance provenance(const Settings& settings, bool began_trained) const;

 private:
  RunDirectory run_;
  Notify notify_;
  std::optional<Network> init_, teacher_;
  RunSources stored_, sources_;
  bool may_have_forgotten_data_;
};

}  // namespace shahmat
