#include "engine/play/review.h"

#include <algorithm>
#include <array>

#include "engine/board/movegen.h"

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
// Tried against a reply that the search had overlooked.
constexpr int kAlternatives = 3;

bool allows_or_misses_a_mate(const Score& best, const Score& played) {
  const bool allows = played.mate < 0 && -played.mate <= kShortMate && best.mate >= 0;
  const bool misses = best.mate > 0 && best.mate <= kShortMate && played.mate <= 0;
  return allows || misses;
}

bool is_suspect(const Score& best, const Score& played) {
  return expected_score(best) - expected_score(played) >= kSuspect ||
         allows_or_misses_a_mate(best, played);
}

bool is_better(const Score& score, const Score& other) {
  return expected_score(score) > expected_score(other);
}

Judgement judgement_of(const Score& best, const Score& played) {
  const double lost = expected_score(best) - expected_score(played);
  if (lost >= kBlunder) return Judgement::Blunder;
  if (lost >= kMistake) return Judgement::Mistake;
  const bool is_inaccurate = lost >= kInaccuracy || allows_or_misses_a_mate(best, played);
  return is_inaccurate ? Judgement::Inaccuracy : Judgement::None;
}

// The same line's score for the player who moved just before it.
Score one_ply_earlier(const Score& score) {
  return {score.wdl.flipped(), -score.centipawns, score.mate < 0 ? 1 - score.mate : -score.mate};
}

// The line takes the branch after so many plies, if the player who chooses there gains by it.
Line with_branch(Line line, size_t plies, const Line& branch) {
  Score score = branch.score;
  for (size_t back = 0; back < plies; ++back) score = one_ply_earlier(score);
  const bool is_movers = plies % 2 == 0;
  if (is_better(score, line.score) != is_movers) return line;
  line.score = score;
  line.moves.resize(plies);
  line.moves.insert(line.moves.end(), branch.moves.begin(), branch.moves.end());
  return line;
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
    const Line best = search(before(ply), {}, nodes);
    const bool is_first_choice = best.stats.move == game_.moves()[ply];
    const Line expected = is_first_choice ? best : search_played(ply, nodes);
    const Line played = with_hindsight(ply, expected, nodes);
    if (is_suspect(expected.score, played.score))
      return {best_against_the_reply(ply, played, nodes), played};
    return {is_first_choice || is_better(played.score, best.score) ? played : best, played};
  }

 private:
  History before(size_t ply) const { return game_.history().first(ply + 1); }

  Line search(History history, std::vector<Move> only, uint64_t nodes) {
    thinker_.forget();
    return thinker_.think(history, {.nodes = nodes, .only = std::move(only)}, signals_, watcher_)
        .best();
  }

  // A search of its own, since a sacrifice looks bad for as long as it gets few visits.
  Line search_played(size_t ply, uint64_t nodes) {
    return search(before(ply), {game_.moves()[ply]}, nodes);
  }

  // Where the game leaves the expected line, a player may have seen more than the search did.
  Line with_hindsight(size_t ply, const Line& line, uint64_t nodes) {
    const auto actual = game_.moves().subspan(ply);
    const auto shared =
        static_cast<size_t>(std::ranges::mismatch(actual, line.moves).in1 - actual.begin());
    if (shared == actual.size() || shared > kHindsightPlies) return line;
    return with_branch(line, shared, search_played(ply + shared, nodes));
  }

  // What refutes the played move may refute the search's other choices too.
  Line best_against_the_reply(size_t ply, const Line& played, uint64_t nodes) {
    const MoveList legal = legal_moves(before(ply).back());
    std::vector<Move> untried(legal.begin(), legal.end());
    std::erase(untried, played.stats.move);
    Line best = played;
    for (int tried = 0; tried < kAlternatives && !untried.empty(); ++tried) {
      const Line expected = search(before(ply), untried, nodes);
      const Line line = with_reply(ply, expected, played.moves[1], nodes);
      if (is_better(line.score, best.score)) best = line;
      if (!is_suspect(expected.score, line.score)) break;
      std::erase(untried, line.stats.move);
    }
    return best;
  }

  Line with_reply(size_t ply, const Line& line, Move reply, uint64_t nodes) {
    std::vector<Position> history(before(ply).begin(), before(ply).end());
    extend(history, line.stats.move);
    if (std::ranges::count(legal_moves(history.back()), reply) == 0) return line;
    return with_branch(line, 1, search(history, {reply}, nodes));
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
  MoveReview review = reviewer.review(ply, kFirstNodes);
  if (is_suspect(review.best.score, review.played.score))
    review = reviewer.review(ply, kConfirmingNodes);
  review.judgement = judgement_of(review.best.score, review.played.score);
  return review;
}

}  // namespace shahmat
