#include <fmt/format.h>

#include <iostream>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "nn/file/network_file.h"
#include "records/file/shard.h"
#include "rundir/heartbeat.h"
#include "rundir/rating_results.h"
#include "rundir/settings.h"
#include "training/config/run_sources.h"
#include "training/learner/checkpoint.h"

namespace shahmat::cli {
namespace {

class Checker {
 public:
  void check_path(const fs::path& path) {
    const uint64_t files_before = files_;
    for (const fs::path& shard : find_shards(path)) check(shard, [&] { check_shard(shard); });
    const RunDirectory run(path);
    for (const Publication& entry : run.list_networks())
      check(entry.path, [&] { read_network(entry.path); });
    for (const Publication& entry : run.list_checkpoints())
      check(entry.path, [&] { read_checkpoint(entry.path); });
    check_rest_of_run(run);
    if (files_ == files_before)
      throw InputError(path.string(), " holds no games, networks or checkpoints");
  }

  int report(bool json) {
    console_.end_progress();
    if (json) {
      std::cout << to_text({{"files", files_},
                            {"games", games_},
                            {"positions", positions_},
                            {"shard_bytes", shard_bytes_},
                            {"duplicate_games", duplicates()},
                            {"damaged", damage_}},
                           2)
                << '\n';
    } else {
      for (const std::string& line : damage_) std::cout << line << '\n';
      std::cout << fmt::format(
          "{} files, {} damaged; {} games, {} of them duplicates; {} positions, {:.1f} bytes "
          "each\n",
          files_, damage_.size(), games_, duplicates(), positions_,
          static_cast<double>(shard_bytes_) /
              static_cast<double>(std::max<uint64_t>(positions_, 1)));
    }
    return damage_.empty() ? 0 : 1;
  }

 private:
  void check(const fs::path& file, const std::function<void()>& read) {
    try {
      read();
    } catch (const InputError& error) {
      // A run that is going on deletes old files.
      if (!fs::exists(fs::symlink_status(file))) return;
      damage_.emplace_back(error.what());
    }
    console_.progress(concat(++files_, " files checked"));
  }

  void check_rest_of_run(const RunDirectory& run) {
    for (const fs::path& folder : {run.ratings(), run.sources()}) {
      for (const std::string& name : list_names(folder)) {
        if (name.ends_with(".net")) check(folder / name, [&] { read_network(folder / name); });
      }
    }
    if (const auto config = run.newest_config())
      check(*config, [&] { Settings().apply_stored(*config); });
    if (fs::exists(run.sources())) check(run.sources(), [&] { RunSources::read(run); });
    read_rating_results(run, [&](const std::string& damage) { damage_.push_back(damage); });
  }

  void check_shard(const fs::path& shard) {
    const std::vector<GameRecord> games = read_checked_shard(shard);
    for (const GameRecord& game : games) {
      ids_.push_back(game.id);
      positions_ += game.trained_positions();
    }
    games_ += games.size();
    shard_bytes_ += size_or_zero(shard);
  }

  size_t duplicates() {
    std::ranges::sort(ids_);
    ids_.erase(std::ranges::unique(ids_).begin(), ids_.end());
    return games_ - ids_.size();
  }

  Console console_;
  uint64_t files_ = 0, games_ = 0, positions_ = 0, shard_bytes_ = 0;
  std::vector<GameId> ids_;
  std::vector<std::string> damage_;
};

}  // namespace

int data_check(const Flags& flags) {
  Checker checker;
  for (const std::string& path : flags.paths) checker.check_path(path);
  return checker.report(flags.json);
}

}  // namespace shahmat::cli
