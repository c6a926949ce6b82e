#include "arena/match.h"

#include <mutex>

#include "arena/distinct_games.h"
#include "arena/openings.h"
#include "base/system.h"
#include "base/threads.h"

namespace shahmat {
namespace {

// Players with some chance in their moves may repeat a pair now and then, and still have others.
constexpr int kRepeatsToRunOut = 10;

struct Pairing {
  int number, games;
  Game opening;
};

// Hands out pairs, and counts them in that order: short games end first, and are no fair sample.
class PairSchedule {
 public:
  PairSchedule(const MatchOptions& options, const PairObserver& observe)
      : options_(options),
        observe_(observe),
        openings_(options.book, options.rules.chess960, options.seed),
        games_to_begin_(options.games) {
    for (const auto& [number, pair] : options.earlier) {
      if (distinct_.admit(pair)) games_to_begin_ -= static_cast<int>(pair.size());
    }
  }

  int pairs_to_begin() const { return (games_to_begin_ + 1) / 2; }
  const MatchScore& score() const { return score_; }

  std::optional<Pairing> begin_pair() {
    const std::scoped_lock lock(mutex_);
    if (ended || games_to_begin_ <= 0) return std::nullopt;
    for (; options_.earlier.contains(next_number_); ++next_number_) openings_.next();
    const int number = next_number_++;
    const bool is_odd_one = 2 * number + 1 == options_.games;
    const int games = is_odd_one ? 1 : std::min(2, games_to_begin_);
    games_to_begin_ -= games;
    uncounted_[number] = {};
    return Pairing{number, games, openings_.next()};
  }

  void finish_pair(int number, PlayedPair pair) {
    const std::scoped_lock lock(mutex_);
    uncounted_[number] = std::move(pair);
    while (!ended && !uncounted_.empty() && !uncounted_.begin()->second.empty()) {
      const auto oldest = uncounted_.extract(uncounted_.begin());
      count(oldest.key(), oldest.mapped());
    }
  }

  // After a stop, these would be lost for waiting on a pair that was dropped.
  void count_the_finished() {
    for (const auto& [number, pair] : uncounted_) {
      if (!ended && !pair.empty()) count(number, pair);
    }
  }

  std::atomic<bool> ended = false;

 private:
  void count(int number, const PlayedPair& pair) {
    const std::vector<GameOutcome> outcomes = outcomes_of(pair);
    const bool is_new = distinct_.admit(outcomes);
    if (is_new) {
      score_.add(outcomes);
      repeats_in_a_row_ = 0;
    } else {
      games_to_begin_ += static_cast<int>(pair.size());
      if (openings_.is_reused_by(number) && ++repeats_in_a_row_ == kRepeatsToRunOut) ended = true;
    }
    const PairObserver& observe = is_new ? observe_ : options_.observe_repeat;
    if (observe && !observe(number, pair)) ended = true;
  }

  const MatchOptions& options_;
  const PairObserver& observe_;
  std::mutex mutex_;
  Openings openings_;
  DistinctGames distinct_;
  std::map<int, PlayedPair> uncounted_;  // empty while under way
  MatchScore score_;
  int games_to_begin_;
  int next_number_ = 0, repeats_in_a_row_ = 0;
};

// Empty if the match ended meanwhile.
PlayedPair play_pair(Player& first, Player& second, const Pairing& pairing, const GameRules& rules,
                     const std::atomic<bool>& ended) {
  PlayedPair pair;
  while (std::ssize(pair) < pairing.games) {
    Referee referee(pairing.opening, first, second, pair.empty() ? White : Black, rules);
    while (!referee.is_over()) {
      if (ended) return {};
      referee.play_turn();
    }
    pair.push_back(referee.played());
  }
  return pair;
}

}  // namespace

std::vector<GameOutcome> outcomes_of(const PlayedPair& pair) {
  std::vector<GameOutcome> outcomes(pair.size());
  std::ranges::transform(pair, outcomes.begin(), &PlayedGame::outcome);
  return outcomes;
}

MatchScore run_match(const PlayerFactory& first, const PlayerFactory& second,
                     const MatchOptions& options, const PairObserver& observe) {
  PairSchedule schedule(options, observe);
  const int threads = std::min(options.games_at_once, schedule.pairs_to_begin());
  if (threads < 1) return {};
  run_in_parallel(threads, schedule.ended, [&](int /*thread*/) {
    const auto first_player = first();
    const auto second_player = second();
    while (const auto pairing = schedule.begin_pair()) {
      PlayedPair pair =
          play_pair(*first_player, *second_player, *pairing, options.rules, schedule.ended);
      if (pair.empty()) return;
      schedule.finish_pair(pairing->number, std::move(pair));
    }
  });
  schedule.count_the_finished();
  return schedule.score();
}

}  // namespace shahmat
