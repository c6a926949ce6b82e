#pragma once

#include <set>

#include "arena/match.h"
#include "arena/rating_fit.h"
#include "nn/network/network.h"
#include "rundir/heartbeat.h"
#include "rundir/run_directory.h"

namespace shahmat {

struct TournamentOptions {
  uint64_t nodes = 64;  // a network's, for a move
  int games = 60;       // in each encounter
  int games_at_once = 1;
  uint64_t seed = 1;
  std::string stockfish{};  // the program; the scale is relative without it
  std::function<EvaluatorFactory(const Network&)> evaluators{};
  Notify notify{};
  Notify progress{};
};

// Puts a run's networks on one scale. Each plays the two before it, and some play Stockfish. The
// results are kept in the run, so a later tournament plays only what is missing.
class Tournament {
 public:
  // Stockfish at this many nodes a move stands at 0.
  static constexpr uint64_t kAnchorNodes = 1000;

  Tournament(RunDirectory run, TournamentOptions options);

  // Ends early if a stop is asked for.
  void play();
  // As `rate --json` prints it.
  Json table() const;

 private:
  struct Contestant {
    std::string name;
    uint64_t step = 0;
    std::function<PlayerFactory()> open{};
  };

  void read_results();
  void find_networks();
  Contestant stockfish_at(uint64_t nodes) const;
  void meet_stockfish();
  const Contestant& nearest_to(const std::string& name) const;
  void meet(const Contestant& first, const Contestant& second);
  void record(const Encounter& encounter);

  RunDirectory run_;
  TournamentOptions options_;
  std::string stockfish_name_;
  std::vector<Contestant> networks_;  // oldest first
  std::set<std::string> damaged_;
  std::vector<Encounter> results_;
  fs::path results_file_;
};

}  // namespace shahmat
