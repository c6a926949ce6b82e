#include "rundir/workers.h"

#include "base/error.h"
#include "base/host/temporary_files.h"
#include "base/host/writing.h"
#include "base/text.h"
#include "rundir/life.h"

namespace shahmat {
namespace {

constexpr uint64_t kUngrouped = 10000;
constexpr uint64_t kGroup = 1000;
// By each new worker. To look at all before it would swamp the file server of a large run.
constexpr uint64_t kClearedUpAfter = 16;
constexpr std::string_view kGroups = "more";
constexpr double kSecondsToBeGivenUp = 24 * 3600;

fs::path retired_file(const RunDirectory& run) { return run.learners() / "retired-workers.json"; }

}  // namespace

fs::path worker_directory(const fs::path& games, const std::string& worker) {
  const uint64_t number = parse_number<uint64_t>(worker).value_or(0);
  if (number < kUngrouped) return games / worker;
  return games / kGroups / RunDirectory::numbered(number / kGroup) / worker;
}

fs::path newest_bucket(const fs::path& games, const std::string& worker) {
  const fs::path directory = worker_directory(games, worker);
  return directory / RunDirectory::numbered(highest_number(directory));
}

uint64_t claim_worker(const fs::path& games) {
  const uint64_t group = highest_number(games / kGroups);
  const fs::path newest = group == 0 ? games : games / kGroups / RunDirectory::numbered(group);
  uint64_t number = std::max(highest_number(newest) + 1, group * kGroup);
  while (!claim_directory(worker_directory(games, RunDirectory::numbered(number)))) ++number;
  for (uint64_t earlier = number - 1; earlier > 0 && number - earlier <= kClearedUpAfter; --earlier)
    remove_abandoned_files(newest_bucket(games, RunDirectory::numbered(earlier)));
  return number;
}

std::vector<std::string> list_workers(const fs::path& games) {
  std::vector<std::string> workers = list_names(games);
  std::erase(workers, kGroups);
  for (const std::string& group : list_names(games / kGroups))
    std::ranges::move(list_names(games / kGroups / group), std::back_inserter(workers));
  return workers;
}

fs::path run_shard(const std::string& worker, uint64_t sequence) {
  return shard_path(worker_directory(RunDirectory("").games(), worker), sequence);
}

std::string worker_of(const fs::path& shard) {
  return shard.parent_path().parent_path().filename();
}

std::set<std::string> excluded_workers(const RunDirectory& run) {
  const std::vector<std::string> names = list_names(run.excluded());
  return {names.begin(), names.end()};
}

std::vector<std::string> set_excluded(const RunDirectory& run,
                                      const std::vector<std::string>& given, bool is_excluded) {
  if (!run.exists()) throw InputError("there is no run in ", run.root().string());
  const std::vector<std::string> known = list_workers(run.games());
  std::vector<std::string> workers;
  for (const std::string& name : given) {
    const auto number = parse_number<uint64_t>(name);
    workers.push_back(number ? RunDirectory::numbered(*number) : name);
    if (std::ranges::count(known, workers.back()) == 0)
      throw InputError(run.root().string(), " has no worker ", in_quotes(name));
  }
  for (const std::string& worker : workers) {
    if (is_excluded) {
      write_atomically(run.excluded() / worker, "");
    } else {
      fs::remove(run.excluded() / worker);
    }
  }
  return workers;
}

RetiredWorkers read_retired_workers(const RunDirectory& run) {
  const Json totals = read_heartbeat(retired_file(run));
  return {totals.value("games", uint64_t{0}), totals.value("positions", uint64_t{0}),
          totals.value("newest", std::set<std::string>())};
}

void retire_workers(const RunDirectory& run, size_t kept) {
  RetiredWorkers retired = read_retired_workers(run);
  // The totals are written before their heartbeats go, so that a kill between loses no count.
  const auto clear_away = [&] {
    for (const std::string& name : std::exchange(retired.newest, {})) {
      fs::remove(run.workers() / name);
      fs::remove(run.worker_log(name));
    }
  };
  clear_away();

  const std::vector<std::string> names = list_names(run.workers());
  if (names.size() <= kept) return;
  const FileClock clock(run.workers());
  size_t ended = 0;
  for (size_t i = names.size(); i-- > 0;) {
    const Sighting worker(run.workers() / names[i], clock);
    if ((!worker.stopped() && worker.silent_seconds < kSecondsToBeGivenUp) || ++ended <= kept)
      continue;
    retired.games += worker.state.value("games", uint64_t{0});
    retired.positions += worker.state.value("positions", uint64_t{0});
    retired.newest.insert(names[i]);
  }
  if (retired.newest.empty()) return;
  write_atomically(retired_file(run), to_text({{"games", retired.games},
                                               {"positions", retired.positions},
                                               {"newest", retired.newest}}) +
                                          '\n');
  clear_away();
}

}  // namespace shahmat
