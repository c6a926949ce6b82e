#include "engine/play/review.h"

#include <cmath>

namespace shahmat {
namespace {

constexpr size_t kTreeBytes = size_t{128} << 20;
constexpr uint64_t kFirstNodes = 20000, kConfirmingNodes = 200000;

// The curve and the bars are those of lichess, whose marks players know.
constexpr double kChancesPerCentipawn = 0.00368;
constexpr double kInaccuracy = 0.05, kMistake = 0.1, kBlunder = 0.15;

Judgement judgement_of(double lost) {
  if (lost >= kBlunder) return Judgement::Blunder;
  if (lost >= kMistake) return Judgement::Mistake;
  return lost >= kInaccuracy ? Judgement::Inaccuracy : Judgement::None;
}

}  // namespace

std::string_view name_of(Judgement judgement) {
  constexpr std::array<std::string_view, 4> kNames{"", "inaccuracy", "mistake", "blunder"};
  return kNames[static_cast<size_t>(judgement)];
}

double winning_chances(const Score& score) {
  if (score.mate != 0) return score.mate > 0 ? 1 : 0;
  return 1 / (1 + std::exp(-kChancesPerCentipawn * score.centipawns));
}

MoveReview review_last_move(const EvaluatorFactory& evaluators, const Game& game,
                            const SearchSignals& signals, const SearchWatcher& watcher) {
  const History before = game.history().first(game.moves().size());
  const Move move = game.moves().back();
  Thinker thinker(evaluators, {.bytes = kTreeBytes});
  const auto best_of = [&](std::vector<Move> only, uint64_t nodes) {
    thinker.forget();
    return thinker.think(before, {.nodes = nodes, .only = std::move(only)}, signals, watcher)
        .best();
  };
  MoveReview review;
  for (const uint64_t nodes : {kFirstNodes, kConfirmingNodes}) {
    review.best = best_of({}, nodes);
    // A search of its own, since a sacrifice looks bad for as long as it gets few visits.
    review.played = review.best.stats.move == move ? review.best : best_of({move}, nodes);
    const double lost = winning_chances(review.best.score) - winning_chances(review.played.score);
    if (lost < 0) review.best = review.played;
    review.judgement = judgement_of(lost);
    if (review.judgement == Judgement::None) break;
  }
  return review;
}

}  // namespace shahmat
