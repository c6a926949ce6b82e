#include "engine/play/review.h"

#include <array>

namespace shahmat {
namespace {

constexpr size_t kTreeBytes = size_t{128} << 20;
constexpr uint64_t kFirstNodes = 20000, kConfirmingNodes = 200000;

// The share of a point that a move gives away. docs/browser.md compares these with Stockfish.
constexpr double kSuspect = 0.05, kInaccuracy = 0.08, kMistake = 0.15, kBlunder = 0.25;

// A longer mate may only be unproven for the other move.
constexpr int kShortMate = 5;

bool allows_or_misses_a_mate(const Score& best, const Score& played) {
  const bool allows = played.mate < 0 && -played.mate <= kShortMate && best.mate >= 0;
  const bool misses = best.mate > 0 && best.mate <= kShortMate && played.mate <= 0;
  return allows || misses;
}

Judgement judgement_of(double lost, bool changes_mate) {
  if (lost >= kBlunder) return Judgement::Blunder;
  if (lost >= kMistake) return Judgement::Mistake;
  return lost >= kInaccuracy || changes_mate ? Judgement::Inaccuracy : Judgement::None;
}

}  // namespace

std::string_view name_of(Judgement judgement) {
  constexpr std::array<std::string_view, 4> kNames{"", "inaccuracy", "mistake", "blunder"};
  return kNames[static_cast<size_t>(judgement)];
}

double expected_score(const Score& score) { return score.wdl.win + score.wdl.draw / 2.0; }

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
    const double lost = expected_score(review.best.score) - expected_score(review.played.score);
    if (lost < 0) review.best = review.played;
    const bool changes_mate = allows_or_misses_a_mate(review.best.score, review.played.score);
    review.judgement = judgement_of(lost, changes_mate);
    if (lost < kSuspect && !changes_mate) break;
  }
  return review;
}

}  // namespace shahmat
