#include "rundir/rating/scale.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace shahmat {
namespace {

// As `rate --references` measured them.
constexpr auto kReferences = std::to_array<Reference>({
    {1, 100, -3755},
    {1, 60, -3475},
    {1, 45, -3220},
    {1, 30, -2805},
    {1, 20, -2505},
    {1, 10, -2155},
    {1, 0, -1680},
    {2, 0, -1565},
    {4, 0, -1115},
    {8, 0, -810},
    {16, 0, -550},
    {32, 0, -310},
    {64, 0, -140},
    {128, 0, -15},
    {256, 0, 155},
    {1024, 0, 425},
    {4096, 0, 630},
    {16384, 0, 785},
});

struct Rung {
  double nodes, elo;
};
constexpr auto kStockfish = std::to_array<Rung>(
    {{100, -950}, {300, -650}, {1000, 0}, {2000, 395}, {3000, 560}, {6000, 745}});

// Between two rungs, to one or two digits.
uint64_t nodes_for(std::span<const Rung> rungs, double elo) {
  size_t above = 1;
  while (above + 1 < rungs.size() && rungs[above].elo < elo) ++above;
  const auto [low, high] = std::pair(rungs[above - 1], rungs[above]);
  const double share = std::clamp((elo - low.elo) / (high.elo - low.elo), 0.0, 1.0);
  const double nodes = low.nodes * std::pow(high.nodes / low.nodes, share);
  const double unit = std::pow(10, std::max(0.0, std::floor(std::log10(nodes / 3))));
  return std::llround(std::round(nodes / unit) * unit);
}

std::string nodes_text(uint64_t nodes) { return concat(nodes, nodes == 1 ? " node" : " nodes"); }

}  // namespace

std::string Reference::name() const {
  if (random_percent == 100) return "random";
  return concat("builtin-small at ", nodes_text(nodes),
                random_percent > 0 ? concat(", ", random_percent, "% random") : "");
}

std::span<const Reference> references() { return kReferences; }

uint64_t reference_nodes_near(double elo) {
  std::vector<Rung> rungs;
  for (const Reference& reference : kReferences) {
    if (reference.random_percent == 0)
      rungs.push_back({static_cast<double>(reference.nodes), reference.elo});
  }
  return nodes_for(rungs, elo);
}

std::string strength_in_words(double elo) {
  const Reference& nearest = *std::ranges::min_element(
      kReferences, {}, [&](const Reference& reference) { return std::abs(reference.elo - elo); });
  if (nearest.random_percent == 100) return "about as weak as random moves";
  if (nearest.random_percent > 0) {
    return concat("about as strong as builtin-small with no search and ", nearest.random_percent,
                  "% of its moves made at random");
  }
  if (elo > kReferences.back().elo)
    return concat("stronger than builtin-small at ", nodes_text(nearest.nodes), " a move");
  const bool is_like_stockfish = elo >= kStockfish.front().elo && elo <= kStockfish.back().elo;
  return concat(
      "about as strong as builtin-small at ", nodes_text(reference_nodes_near(elo)), " a move",
      is_like_stockfish ? concat(", or Stockfish 15.1 at ", nodes_for(kStockfish, elo)) : "");
}

}  // namespace shahmat
