#include "training/data/file_check.h"

#include <algorithm>

#include "base/error.h"
#include "nn/file/network_file.h"
#include "records/file/shard.h"
#include "rundir/rating_results.h"
#include "training/config/run_sources.h"
#include "training/config/settings.h"
#include "training/learner/checkpoint.h"

namespace shahmat {
namespace {

class Checker {
 public:
  explicit Checker(const Observer& observer) : observer_(observer) {}

  void check_path(const fs::path& path) {
    const uint64_t files_before = found_.files;
    for (const fs::path& shard : find_shards(path)) check(shard, [&] { check_shard(shard); });
    const RunDirectory run(path);
    for (const Publication& entry : run.list_networks())
      check(entry.path, [&] { read_network(entry.path); });
    for (const Publication& entry : run.list_checkpoints())
      check(entry.path, [&] { read_checkpoint(entry.path); });
    check_rest_of_run(run);
    if (found_.files == files_before)
      throw InputError(path.string(), " holds no games, networks or checkpoints");
  }

  FileCheck report() {
    std::ranges::sort(ids_);
    found_.duplicate_games = std::ranges::unique(ids_).size();
    return found_;
  }

 private:
  void check(const fs::path& file, const std::function<void()>& read) {
    try {
      read();
    } catch (const InputError& error) {
      // A run that is going on deletes old files.
      if (!fs::exists(fs::symlink_status(file))) return;
      found_.damage.emplace_back(error.what());
    }
    observer_.progress(concat(++found_.files, " files checked"));
  }

  void check_rest_of_run(const RunDirectory& run) {
    for (const fs::path& folder : {run.ratings(), run.sources()}) {
      for (const std::string& name : list_names(folder)) {
        if (name.ends_with(".net")) check(folder / name, [&] { read_network(folder / name); });
      }
    }
    if (const auto config = run.newest_config())
      check(*config, [&] { Settings::stored_in(*config); });
    if (fs::exists(run.sources())) check(run.sources(), [&] { RunSources::read(run); });
    read_rating_results(run, [&](const std::string& damage) { found_.damage.push_back(damage); });
  }

  void check_shard(const fs::path& shard) {
    const std::vector<GameRecord> games = read_checked_shard(shard);
    for (const GameRecord& game : games) {
      ids_.push_back(game.id);
      found_.positions += game.trained_positions();
    }
    found_.games += games.size();
    found_.shard_bytes += size_or_zero(shard);
  }

  const Observer& observer_;
  FileCheck found_;
  std::vector<GameId> ids_;
};

}  // namespace

FileCheck check_files(const std::vector<std::string>& paths, const Observer& observer) {
  Checker checker(observer);
  for (const std::string& path : paths) checker.check_path(path);
  return checker.report();
}

}  // namespace shahmat
