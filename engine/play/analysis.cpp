#include "engine/play/analysis.h"

#include <cmath>
#include <tuple>

#include "engine/search/selection.h"

namespace shahmat {
namespace {

constexpr double kVisitsAtDepthZero = 64;
constexpr double kGrowthPerDepth = 1.6;
constexpr int kMostDepth = 60;
constexpr int kTablebaseCentipawns = 20000;

// A real mate stays what it is; any other result gives way to the table's.
void apply(const Tablebase::RootMove& known, MoveStats& stats) {
  if (stats.proves_mate()) return;
  stats.proof = known.value > 0 ? Proof::Win : Proof::Loss;
  if (known.value == 0) stats.proof = Proof::Draw;
  stats.mate_plies = kTablebasePlies + known.plies_to_zeroing;
}

Score score_of(const MoveStats& stats, const Node& root, float value_scale) {
  if (stats.proof == Proof::Draw) return {};
  if (stats.proof != Proof::None) {
    const int sign = stats.proof == Proof::Win ? 1 : -1;
    const Wdl wdl = Wdl::from_value(static_cast<float>(sign), 0);
    if (stats.proves_mate()) return {wdl, 0, sign * ((stats.mate_plies + 1) / 2)};
    return {wdl, sign * (kTablebaseCentipawns - (stats.mate_plies - kTablebasePlies))};
  }
  const bool visited = stats.visits > 0;
  const float decisive = std::min(1.0F, (1 - (visited ? stats.draw : root.draw)) / value_scale);
  const float value =
      std::max(-decisive, std::min(decisive, (visited ? stats.value : -root.value) / value_scale));
  // The usual logistic scale: 400 centipawns are odds of ten to one.
  const double odds = (1.0001 + value) / (1.0001 - value);
  return {Wdl::from_value(value, 1 - decisive),
          static_cast<int>(std::lround(400 * std::log10(odds)))};
}

}  // namespace

uint64_t visits_for(int depth) {
  if (depth < 1) return 1;
  return std::llround(kVisitsAtDepthZero * std::pow(kGrowthPerDepth, std::min(depth, kMostDepth)));
}

int depth_for(uint64_t visits) {
  int depth = 1;
  while (depth < kMostDepth && visits >= visits_for(depth + 1)) ++depth;
  return depth;
}

std::vector<Line> rank_lines(const Tree& tree, const ExactKnowledge& known, size_t variations,
                             const SearchOptions& options) {
  const float exploration = exploration_of(tree, tree.root(), options);
  const float weight = options.choice_weight();
  std::vector<Line> lines;
  for (MoveStats stats : moves_of(tree, tree.root())) {
    const auto& table = known.tablebase_moves;
    const auto entry = std::ranges::find(table, stats.move, &Tablebase::RootMove::move);
    if (entry != table.end()) apply(*entry, stats);
    if (!known.mate.empty() && stats.move == known.mate[0]) {
      stats.proof = Proof::Win;
      stats.mate_plies = static_cast<int>(known.mate.size());
    }
    lines.push_back({stats, score_of(stats, tree.root(), options.value_scale),
                     exploration * urgency_of(stats.prior, stats.visits, options)});
  }
  std::ranges::stable_sort(
      lines, [&](const Line& a, const Line& b) { return ranks_above(a.stats, b.stats, weight); });
  for (Line& line : std::span(lines).first(std::min(variations, lines.size()))) {
    const bool found = !known.mate.empty() && line.stats.move == known.mate[0];
    line.moves = found ? known.mate : variation_after(tree, line.stats.move, weight);
  }
  return lines;
}

}  // namespace shahmat
