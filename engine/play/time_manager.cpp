#include "engine/play/time_manager.h"

namespace shahmat {
namespace {

constexpr int kExpectedMoves = 22;
// Less than all, so that a game on its increments alone builds up a reserve.
constexpr double kIncrementSpent = 0.8;
// Shares of the usual time.
constexpr double kClearChoice = 0.5, kCloseChoice = 2.2;
constexpr double kLongestThought = 4;

}  // namespace

TimeManager::TimeManager(const Clock& clock, double overhead) {
  const bool last_before_more = clock.moves_to_go == 1;
  const int moves =
      clock.moves_to_go > 0 ? std::min(clock.moves_to_go, kExpectedMoves) : kExpectedMoves;
  // This move's overhead, more against a busy machine, and what the increment will not cover of
  // the overhead of the moves to come.
  const double reserve = overhead * (last_before_more ? 2 : 6) +
                         (moves - 1) * std::max(0.0, overhead - clock.increment);
  const double usable = std::max(0.0, clock.remaining - reserve);
  const double income = kIncrementSpent * clock.increment;
  usual_ = usable / moves + income;
  most_ = std::min(kLongestThought * usual_, usable * (last_before_more ? 0.8 : 0.5));
  usual_ = std::min(usual_, most_);
}

bool TimeManager::is_enough(double seconds, double nodes_per_second, const RootMoves& moves) const {
  if (moves.size() == 1 || seconds >= most_) return true;
  const MoveStats best = std::ranges::min(
      moves, [](const MoveStats& a, const MoveStats& b) { return ranks_above(a, b); });
  double rival_visits = 0;
  bool rival_looks_better = false;
  for (const MoveStats& stats : moves) {
    if (stats.move == best.move || stats.proof == Proof::Loss) continue;
    rival_visits = std::max<double>(rival_visits, stats.visits);
    rival_looks_better =
        rival_looks_better || (stats.value > best.value && stats.visits > best.visits / 16);
  }
  const double closeness = rival_looks_better ? 1 : std::min(1.0, rival_visits / (best.visits + 1));
  const double wanted =
      std::min(most_, usual_ * (kClearChoice + closeness * (kCloseChoice - kClearChoice)));
  // A lead that the nodes of the longest thought could not close is final.
  const double nodes_to_come = nodes_per_second * (kCloseChoice * usual_ - seconds);
  return seconds >= wanted || (!rival_looks_better && best.visits - rival_visits > nodes_to_come);
}

}  // namespace shahmat
