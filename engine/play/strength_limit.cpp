#include "engine/play/strength_limit.h"

#include <cmath>

namespace shahmat {
namespace {

struct Level {
  int elo;
  double nodes, temperature;
};

constexpr std::array<Level, 8> kLevels{{
    {StrengthLimit::kLeastElo, 1, 3},
    {650, 1, 1.1},
    {900, 1, 0.6},
    {1150, 2, 0.58},
    {1400, 4, 0.47},
    {1650, 14, 0.38},
    {1900, 120, 0.28},
    {StrengthLimit::kMostElo, 3000, 0.14},
}};

}  // namespace

StrengthLimit StrengthLimit::for_elo(int elo) {
  elo = std::clamp(elo, kLeastElo, kMostElo);
  size_t above = 1;
  while (kLevels[above].elo < elo) ++above;
  const Level& low = kLevels[above - 1];
  const Level& high = kLevels[above];
  const double share = static_cast<double>(elo - low.elo) / (high.elo - low.elo);
  const auto between = [&](double from, double to) { return from * std::pow(to / from, share); };
  return {static_cast<uint64_t>(std::llround(between(low.nodes, high.nodes))),
          between(low.temperature, high.temperature)};
}

void StrengthLimit::choose(Analysis& analysis, Random& random) const {
  std::vector<Line>& lines = analysis.lines;
  if (lines[0].stats.proof == Proof::Win) return;
  // Adding Gumbel noise and taking the largest draws in proportion to the weights.
  size_t chosen = 0;
  double largest = -HUGE_VAL;
  for (size_t i = 0; i < lines.size() && lines[i].stats.proof != Proof::Loss; ++i) {
    const double weight = static_cast<double>(lines[i].stats.visits) + lines[i].stats.prior;
    const double drawn = std::log(weight + 1e-12) / temperature + random.gumbel();
    if (drawn > largest) chosen = i;
    largest = std::max(largest, drawn);
  }
  if (chosen > 0) lines[0].moves.clear();
  std::rotate(lines.begin(), lines.begin() + chosen, lines.begin() + chosen + 1);
  if (lines[0].moves.empty()) lines[0].moves = {lines[0].stats.move};
}

}  // namespace shahmat
