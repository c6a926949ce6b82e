#pragma once

#include "base/report/json.h"
#include "rundir/layout/run_directory.h"

namespace shahmat {

// A match that decides between a successor and the network before it.
struct LadderMatch {
  uint64_t step = 0, positions = 0;  // of the run, when it was played
  bool won = false;                  // by the successor
  int games = 0;                     // 0 if none was asked for
  double score = 0;                  // the successor's
  uint64_t nodes = 0, predecessor_nodes = 0;
};

// One successor's try at taking over a run. Its folder is a run of its own.
struct Attempt {
  // Oldest first. Throws InputError if a record is damaged.
  static std::vector<Attempt> all_of(const RunDirectory& run);
  void store(const RunDirectory& run) const;

  RunDirectory folder(const RunDirectory& run) const {
    return RunDirectory(run.ladder() / RunDirectory::numbered(number));
  }
  fs::path predecessor_checkpoint(const RunDirectory& run) const {
    return folder(run).root() / "predecessor.checkpoint";
  }
  bool took_over() const { return trial && trial->won; }
  bool gave_way() const { return rematch && !rematch->won; }
  LadderMatch last_match() const { return rematch.value_or(trial.value_or(LadderMatch())); }
  // With `state`: learning, refused, took over, or gave way.
  Json report() const;

  uint64_t number = 0;
  std::string rung;                  // as in ladder.rungs; empty for the run's own network
  std::string network, predecessor;  // their shapes, in words
  std::optional<LadderMatch> trial{};
  std::optional<LadderMatch> rematch{};  // at the end of a budget
};

}  // namespace shahmat
