#include "arena/book_maker/book_maker.h"

#include <unordered_set>

#include "base/random.h"
#include "engine/play/many_searches.h"

namespace shahmat {
namespace {

constexpr size_t kMovesConsidered = 6;

std::vector<Game> one_ply_longer(const std::vector<Game>& openings, std::span<const Analysis> found,
                                 const BookRecipe& recipe) {
  std::vector<Game> longer;
  std::unordered_set<uint64_t> reached;
  for (size_t i = 0; i < openings.size(); ++i) {
    for (const Line& line : found[i].lines) {
      const int score = line.score.centipawns;
      if (line.moves.empty() || line.score.mate != 0 || std::abs(score) > recipe.balance ||
          found[i].best().score.centipawns - score > recipe.margin) {
        continue;
      }
      Game next = openings[i];
      next.play(line.stats.move);
      if (next.ending() == Ending::None && next.position().repetitions() == 0 &&
          reached.insert(next.position().key()).second) {
        longer.push_back(std::move(next));
      }
    }
  }
  return longer;
}

}  // namespace

std::vector<Game> make_book(const EvaluatorFactory& evaluators, const BookRecipe& recipe,
                            const std::stop_token& stop, const Observer& observer) {
  Random random(recipe.seed);
  std::vector<Game> openings(1);
  for (int ply = 1; ply <= recipe.plies && !openings.empty(); ++ply) {
    observer.progress(
        concat("ply ", ply, " of ", recipe.plies, ": searching ", openings.size(), " positions"));
    std::vector<History> positions(openings.size());
    std::ranges::transform(openings, positions.begin(), &Game::history);
    const std::vector<Analysis> found = search_each(
        positions, evaluators, {{.nodes = recipe.nodes}, kMovesConsidered, recipe.threads}, stop);
    if (stop.stop_requested()) return {};
    openings = one_ply_longer(openings, found, recipe);
    random.shuffle(std::span(openings));
    openings.resize(std::min(openings.size(), recipe.openings));
  }
  return openings;
}

}  // namespace shahmat
