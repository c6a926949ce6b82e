#include "arena/match.h"

#include <deque>
#include <mutex>

#include "arena/distinct_games.h"
#include "arena/openings.h"
#include "base/threads.h"

namespace shahmat {

// Hands out games, and counts their pairs in that order: short games end first, and are no fair
// sample.
class Match::Schedule {
 public:
  struct Pairing {
    int number;
    Color first_player;
    Game opening;
  };

  Schedule(const MatchOptions& options, PairObserver observe)
      : options_(options),
        observe_(std::move(observe)),
        openings_(options.book, options.rules.chess960, options.seed, options.goes_past_book),
        games_to_begin_(options.games) {
    for (const auto& [number, pair] : options.earlier) {
      if (distinct_.admit(pair)) games_to_begin_ -= static_cast<int>(pair.size());
    }
    most_at_once_ = std::min(options.games_at_once, games_to_begin_);
  }

  int most_at_once() const { return most_at_once_; }
  bool is_cut_short() const { return ended || options_.stop.stop_requested(); }

  std::optional<Pairing> begin_game() {
    const std::scoped_lock lock(mutex_);
    if (return_game_ || games_to_begin_ <= 0) return std::exchange(return_game_, std::nullopt);
    for (; options_.earlier.contains(next_number_); ++next_number_) openings_.next();
    Pairing pairing{next_number_++, White, openings_.next()};
    const bool is_odd_one = 2 * pairing.number + 1 == options_.games;
    const int games = is_odd_one ? 1 : std::min(2, games_to_begin_);
    games_to_begin_ -= games;
    uncounted_[pairing.number].resize(games);
    if (games == 2) return_game_ = Pairing{pairing.number, Black, pairing.opening};
    return pairing;
  }

  void finish_game(int number, const PlayedGame& game) {
    const std::scoped_lock lock(mutex_);
    uncounted_[number][game.outcome.first_player == White ? 0 : 1] = game;
    while (!ended && !uncounted_.empty() && is_finished(uncounted_.begin()->second)) {
      const auto oldest = uncounted_.extract(uncounted_.begin());
      count(oldest.key(), oldest.mapped());
    }
  }

  // After a stop, these would be lost for waiting on a pair that was dropped.
  MatchScore count_the_finished() {
    for (const auto& [number, pair] : std::exchange(uncounted_, {})) {
      if (!ended && is_finished(pair)) count(number, pair);
    }
    return score_;
  }

  std::atomic<bool> ended = false;

 private:
  // Players with some chance in their moves may repeat a pair now and then, and still have others.
  static constexpr int kRepeatsToRunOut = 10;

  static bool is_finished(const PlayedPair& pair) {
    return pair.front().outcome.ending != Ending::None &&
           pair.back().outcome.ending != Ending::None;
  }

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
  PairObserver observe_;
  std::mutex mutex_;
  Openings openings_;
  DistinctGames distinct_;
  std::map<int, PlayedPair> uncounted_;
  std::optional<Pairing> return_game_;  // of the newest pair, until it begins
  MatchScore score_;
  int games_to_begin_, most_at_once_;
  int next_number_ = 0, repeats_in_a_row_ = 0;
};

// Two players, who play one game after another.
class Match::Table final : public SearchJob {
 public:
  explicit Table(const Match& match)
      : first(match.players_[0]()), second(match.players_[1]()), match_(match) {}

  LeafRequest resume() override {
    Schedule& schedule = *match_.schedule_;
    while (!schedule.is_cut_short()) {
      if (!referee_) {
        const auto pairing = schedule.begin_game();
        if (!pairing) break;
        pair_number_ = pairing->number;
        referee_ = std::make_unique<Referee>(pairing->opening, *first, *second,
                                             pairing->first_player, match_.options_.rules);
      }
      if (const LeafRequest request = referee_->play_turn(); !request.leaves.empty())
        return request;
      if (referee_->is_over())
        schedule.finish_game(pair_number_, std::exchange(referee_, nullptr)->played());
    }
    return {};
  }

  const std::unique_ptr<Player> first, second;

 private:
  const Match& match_;
  std::unique_ptr<Referee> referee_;
  int pair_number_ = 0;
};

// One thread's games.
struct Match::Room {
  explicit Room(const Match& owner) : match(owner) {
    Table& table = tables.emplace_back(match);
    shares_thread = !table.first->needs_own_thread() && !table.second->needs_own_thread();
    scheduler.use(table.first->make_evaluator(), table.second->make_evaluator());
    scheduler.add(table, 0);
  }

  void grow_to(int size) {
    if (shares_thread)
      scheduler.grow_to(size, [&]() -> Table& { return tables.emplace_back(match); });
  }

  const Match& match;
  std::deque<Table> tables;
  bool shares_thread;
  Scheduler scheduler;  // goes first, since it points to the tables
};

Match::Match(PlayerFactory first, PlayerFactory second, const MatchOptions& options,
             PairObserver observe)
    : players_{std::move(first), std::move(second)},
      options_(options),
      schedule_(std::make_unique<Schedule>(options, std::move(observe))),
      own_room_(std::make_unique<Room>(*this)) {}

Match::~Match() = default;

void Match::run() {
  const int games = schedule_->most_at_once();
  const int threads =
      std::max(1, own_room_->shares_thread ? std::min(options_.threads, games) : games);
  run_in_parallel(threads, schedule_->ended, [&](int thread) {
    std::optional<Room> other;
    Room& room = thread == 0 ? *own_room_ : other.emplace(*this);
    room.grow_to((games + thread) / threads);
    while (!room.scheduler.is_idle()) room.scheduler.turn();
  });
}

std::optional<size_t> Match::advance() {
  if (own_room_->scheduler.is_idle()) return std::nullopt;
  own_room_->grow_to(schedule_->most_at_once());
  return own_room_->scheduler.turn();
}

MatchScore Match::finish() { return schedule_->count_the_finished(); }

std::vector<GameOutcome> outcomes_of(const PlayedPair& pair) {
  std::vector<GameOutcome> outcomes(pair.size());
  std::ranges::transform(pair, outcomes.begin(), &PlayedGame::outcome);
  return outcomes;
}

}  // namespace shahmat
