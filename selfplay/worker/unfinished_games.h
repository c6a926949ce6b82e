#pragma once

#include "rundir/layout/run_directory.h"
#include "selfplay/worker/worker.h"

namespace shahmat {

// Keeps a worker's games under way in the run, for another to play on. A GPU has thousands, each
// of which takes many minutes: far more work than the finished games that wait for their shard.
class UnfinishedGames {
 public:
  static constexpr double kSaveSeconds = 45;

  // Takes over those of one worker that has ended. The worker must have its heartbeat, and must
  // not have begun to play.
  UnfinishedGames(RunDirectory run, Worker& worker, const Notify& notify);

  // Publishes the finished games too. Like the worker's shards, it throws Error once another worker
  // has taken this one for dead, so that no game is published twice.
  void save();

 private:
  RunDirectory run_;
  Worker& worker_;
  fs::path file_;
};

}  // namespace shahmat
