#include "engine/play/review.h"

#include <algorithm>
#include <array>

namespace shahmat {
namespace {

constexpr size_t kTreeBytes = size_t{128} << 20;
constexpr uint64_t kFirstNodes = 20000, kConfirmingNodes = 200000;

// The share of a point that a move gives away. docs/browser.md compares these with Stockfish.
constexpr double kSuspect = 0.05, kInaccuracy = 0.08, kMistake = 0.15, kBlunder = 0.25;

// The reply, and the move after it.
constexpr size_t kHindsightPlies = 2;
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

// The same line's score for the player who moved just before it.
Score one_ply_earlier(const Score& score) {
  return {score.wdl.flipped(), -score.centipawns, score.mate < 0 ? 1 - score.mate : -score.mate};
}

class Reviewer {
 public:
  Reviewer(const EvaluatorFactory& evaluators, const Game& game, const SearchSignals& signals,
           const SearchWatcher& watcher)
      : thinker_(evaluators, {.bytes = kTreeBytes}),
        game_(game),
        signals_(signals),
        watcher_(watcher) {}

  MoveReview review(size_t ply, uint64_t nodes) {
    const Line best = search(ply, {}, nodes);
    if (best.stats.move == game_.moves()[ply]) return {best, best};
    const Line played = with_hindsight(ply, search_played(ply, nodes), nodes);
    return {expected_score(played.score) > expected_score(best.score) ? played : best, played};
  }

 private:
  Line search(size_t ply, std::vector<Move> only, uint64_t nodes) {
    thinker_.forget();
    const History history = game_.history().first(ply + 1);
    return thinker_.think(history, {.nodes = nodes, .only = std::move(only)}, signals_, watcher_)
        .best();
  }

  // A search of its own, since a sacrifice looks bad for as long as it gets few visits.
  Line search_played(size_t ply, uint64_t nodes) {
    return search(ply, {game_.moves()[ply]}, nodes);
  }

  // Where the game leaves the expected line, a player may have seen more than the search did.
  Line with_hindsight(size_t ply, Line line, uint64_t nodes) {
    const auto actual = game_.moves().subspan(ply);
    const auto shared =
        static_cast<size_t>(std::ranges::mismatch(actual, line.moves).in1 - actual.begin());
    if (shared == actual.size() || shared > kHindsightPlies) return line;
    const Line found = search_played(ply + shared, nodes);
    Score score = found.score;
    for (size_t back = 0; back < shared; ++back) score = one_ply_earlier(score);
    const bool is_movers = shared % 2 == 0;
    if ((expected_score(score) > expected_score(line.score)) != is_movers) return line;
    line.score = score;
    line.moves.resize(shared);
    line.moves.insert(line.moves.end(), found.moves.begin(), found.moves.end());
    return line;
  }

  Thinker thinker_;
  const Game& game_;
  const SearchSignals& signals_;
  const SearchWatcher& watcher_;
};

}  // namespace

std::string_view name_of(Judgement judgement) {
  constexpr std::array<std::string_view, 4> kNames{"", "inaccuracy", "mistake", "blunder"};
  return kNames[static_cast<size_t>(judgement)];
}

double expected_score(const Score& score) { return score.wdl.win + score.wdl.draw / 2.0; }

MoveReview review_move(const EvaluatorFactory& evaluators, const Game& game, size_t ply,
                       const SearchSignals& signals, const SearchWatcher& watcher) {
  Reviewer reviewer(evaluators, game, signals, watcher);
  MoveReview review;
  for (const uint64_t nodes : {kFirstNodes, kConfirmingNodes}) {
    review = reviewer.review(ply, nodes);
    const double lost = expected_score(review.best.score) - expected_score(review.played.score);
    const bool changes_mate = allows_or_misses_a_mate(review.best.score, review.played.score);
    review.judgement = judgement_of(lost, changes_mate);
    if (lost < kSuspect && !changes_mate) break;
  }
  return review;
}

}  // namespace shahmat
