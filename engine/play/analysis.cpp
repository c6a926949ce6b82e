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

const std::vector<Move>* mate_after(Move move, const ExactKnowledge& known) {
  const auto mate =
      std::ranges::find(known.mates, move, [](const std::vector<Move>& line) { return line[0]; });
  return mate == known.mates.end() ? nullptr : &*mate;
}

void apply(const ExactKnowledge& known, MoveStats& stats) {
  const auto& table = known.tablebase_moves;
  const auto entry = std::ranges::find(table, stats.move, &Tablebase::RootMove::move);
  if (entry != table.end()) apply(*entry, stats);
  if (const std::vector<Move>* mate = mate_after(stats.move, known)) {
    stats.proof = Proof::Win;
    stats.mate_plies = static_cast<int>(mate->size());
  }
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

std::tuple<int, int> order_of(const Line& line) {
  const int mate = line.score.mate;
  return mate == 0 ? std::tuple(0, line.score.centipawns) : std::tuple(mate > 0 ? 1 : -1, -mate);
}

// Of ranked moves, brings up to `count` searched ones to the front, and returns them. An
// unsearched move leads only if every searched one is lost, and then it is the only line.
std::span<Line> arrange(std::span<Line> lines, size_t count) {
  if (!lines[0].is_searched()) return lines.first(1);
  const size_t unsearched = std::ranges::stable_partition(lines, &Line::is_searched).size();
  const std::span<Line> shown = lines.first(std::min(count, lines.size() - unsearched));
  std::ranges::stable_sort(shown, std::greater(), order_of);
  int deepest = 1;
  for (Line& line : lines) deepest = std::max(deepest, line.depth = depth_for(line.stats.visits));
  // A proof holds at any depth.
  for (Line& line : lines) line.depth = line.stats.proof == Proof::None ? line.depth : deepest;
  return shown;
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
  RootMoves moves = moves_of(tree, tree.root());
  for (MoveStats& stats : moves) apply(known, stats);
  if (variations > 1) {
    rank_for_lines({moves.begin(), moves.size()}, moves.size());
  } else {
    std::ranges::stable_sort(
        moves, [&](const MoveStats& a, const MoveStats& b) { return ranks_above(a, b, weight); });
  }
  std::vector<Line> lines;
  for (const MoveStats& stats : moves) {
    lines.push_back({stats, score_of(stats, tree.root(), options.value_scale),
                     exploration * urgency_of(stats.prior, stats.visits, options)});
  }
  const std::span<Line> shown =
      variations > 1 ? arrange(lines, variations) : std::span(lines).first(variations);
  for (Line& line : shown) {
    const std::vector<Move>* mate = mate_after(line.stats.move, known);
    line.moves = mate != nullptr ? *mate : variation_after(tree, line.stats.move, weight);
  }
  return lines;
}

}  // namespace shahmat
