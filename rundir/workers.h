#pragma once

#include <set>

#include "rundir/layout/run_directory.h"

// Workers' names and directories. A name is a number, claimed once and never used again.
namespace shahmat {

// Past the first 10,000 they are grouped by thousands, so that no directory grows without bound.
fs::path worker_directory(const fs::path& games, const std::string& worker);
// Creates the next worker's directory, whoever else is trying, and returns its number.
uint64_t claim_worker(const fs::path& games);
// Where a worker that was killed may have left a shard half written.
fs::path newest_bucket(const fs::path& games, const std::string& worker);
std::vector<std::string> list_workers(const fs::path& games);

// Relative to the run.
fs::path run_shard(const std::string& worker, uint64_t sequence);
std::string worker_of(const fs::path& shard);

// Those whose games are not learned from.
std::set<std::string> excluded_workers(const RunDirectory& run);
// By name or number. Returns their names. Throws InputError, having changed nothing, for one that
// the run has not had.
std::vector<std::string> set_excluded(const RunDirectory& run,
                                      const std::vector<std::string>& given, bool is_excluded);

// The totals of workers whose heartbeats have been cleared away.
struct RetiredWorkers {
  uint64_t games = 0, positions = 0;
  std::set<std::string> newest;  // counted, though their heartbeats may still be there
};

RetiredWorkers read_retired_workers(const RunDirectory& run);
// Of workers that have ended, all but the newest `kept` lose their heartbeats and logs. Only the
// learner calls it.
void retire_workers(const RunDirectory& run, size_t kept = 256);

}  // namespace shahmat
