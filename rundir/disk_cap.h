#pragma once

#include <list>
#include <map>
#include <set>

#include "rundir/layout/run_directory.h"

namespace shahmat {

// A worker's shards from `first` up to `end`, all in one bucket.
struct ShardSpan {
  std::string worker;
  uint64_t first = 0, end = 0, bytes = 0;
};

// Holds a run under its cap on disk by deleting its oldest games. It keeps accounts by the bucket,
// and checkpoints store them, so that neither memory nor a restart costs anything for each file.
class DiskCap {
 public:
  // A cap of 0 deletes nothing.
  DiskCap(RunDirectory run, uint64_t cap_bytes, const std::vector<ShardSpan>& spans = {});

  // Shards are named relative to the run, in the order in which they were learned from. Those
  // from outside the run are not its to delete.
  void track(const fs::path& shard);
  std::vector<ShardSpan> spans() const { return {spans_.begin(), spans_.end()}; }

  // Returns false if the run is still over the cap when only `needed` shards are left.
  bool enforce(const std::set<fs::path>& needed);

 private:
  void recount(ShardSpan& span);
  void delete_first(ShardSpan& span);

  RunDirectory run_;
  uint64_t cap_bytes_;
  std::list<ShardSpan> spans_;
  std::map<std::string, ShardSpan*> newest_spans_;  // by worker
  uint64_t shard_bytes_ = 0;
};

}  // namespace shahmat
