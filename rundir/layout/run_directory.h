#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

namespace shahmat {

// A published network or checkpoint. A later learner's files outrank an earlier one's.
struct Publication {
  uint64_t learner = 0;
  uint64_t step = 0;
  fs::path path;
};

std::optional<Publication> parse_network_name(const std::string& name);

// Where everything of a run is. docs/files.md describes the layout.
class RunDirectory {
 public:
  static constexpr uint64_t kShardsPerBucket = 256;

  explicit RunDirectory(fs::path root) : root_(std::move(root)) {}

  const fs::path& root() const { return root_; }
  bool exists() const { return newest_config().has_value(); }
  // Throws InputError if the path is a file, a directory with other things in it, or a run that
  // has lost its settings.
  void check_usable() const;

  fs::path games() const { return root_ / "games"; }
  fs::path workers() const { return root_ / "workers"; }
  fs::path learners() const { return root_ / "learners"; }
  fs::path nets() const { return root_ / "nets"; }
  fs::path checkpoints() const { return root_ / "checkpoints"; }
  fs::path metrics() const { return root_ / "metrics"; }
  fs::path ratings() const { return root_ / "ratings"; }
  fs::path rating_games() const { return ratings() / "games"; }
  fs::path rating_table() const { return ratings() / "table.json"; }
  fs::path rater_heartbeat() const { return ratings() / "state.json"; }
  fs::path logs() const { return root_ / "logs"; }
  fs::path worker_log(const std::string& name) const {
    return logs() / ("worker-" + name + ".log");
  }
  fs::path excluded() const { return root_ / "excluded"; }
  fs::path unfinished() const { return root_ / "unfinished"; }
  fs::path cluster() const { return root_ / "cluster"; }
  fs::path configs() const { return root_ / "config"; }
  fs::path sources() const { return root_ / "sources"; }
  fs::path ladder() const { return root_ / "ladder"; }
  fs::path warm_start() const { return root_ / "warm-start"; }  // of an earlier release

  std::optional<fs::path> newest_config() const;
  fs::path next_config() const;
  fs::path learner(uint64_t number) const { return learners() / numbered(number); }
  fs::path network(uint64_t learner, uint64_t step) const;
  fs::path checkpoint(uint64_t learner, uint64_t step) const;
  // Newest first.
  std::vector<Publication> list_networks() const;
  std::vector<Publication> list_checkpoints() const;

  static std::string numbered(uint64_t number);

 private:
  fs::path root_;
};

// The highest number that begins a name in the directory, or 0.
uint64_t highest_number(const fs::path& directory);

// Below a directory of games: WORKER/BUCKET/SEQUENCE.games.
fs::path shard_path(const fs::path& worker_directory, uint64_t sequence);
// A worker's published sequence numbers from `first` on, in order.
std::vector<uint64_t> list_shards(const fs::path& worker_directory, uint64_t first);

}  // namespace shahmat
