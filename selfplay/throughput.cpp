#include "selfplay/throughput.h"

#include <atomic>

#include "base/stopwatch.h"
#include "base/threads.h"
#include "engine/board/movegen.h"

namespace shahmat {
namespace {

constexpr int kMostRandomPlies = 100;

struct Work {
  std::function<size_t()> slice;  // returns its number of evaluations
  std::function<double()> positions = [] { return 0.0; };
};

SelfplayRates rates_of(const Trial& trial, const std::function<Work(int thread)>& prepare) {
  std::vector<Work> works(trial.threads);
  for (int thread = 0; thread < trial.threads; ++thread) works[thread] = prepare(thread);
  std::atomic<double> evaluations = 0;
  std::atomic<double> positions = 0;
  std::atomic<bool> failed = false;
  run_in_parallel(trial.threads, failed, [&](int thread) {
    const Work& work = works[thread];
    Stopwatch clock;
    const auto work_for = [&](double seconds) {
      clock.restart();
      size_t done = 0;
      do {
        done += work.slice();
      } while (!failed && clock.seconds() < seconds);
      return static_cast<double>(done);
    };
    work.slice();
    work_for(0.2 * trial.seconds);
    const double before = work.positions();
    const double done = work_for(0.8 * trial.seconds);
    const double seconds = clock.seconds();
    evaluations += done / seconds;
    positions += (work.positions() - before) / seconds;
  });
  return {evaluations, positions};
}

class Repeater {
 public:
  Repeater(const EvaluatorFactory& evaluators, uint64_t seed)
      : games_(256), evaluator_(evaluators()) {
    Random random(seed);
    for (Game& game : games_)
      play_random_moves(game, static_cast<int>(random.below(kMostRandomPlies)), random);
    // Never fewer than the games, so that a small batch does not see one position alone.
    const size_t size = evaluator_->batch_size();
    leaves_.resize(size * std::max(evaluator_->batches_in_flight(), games_.size() / size));
    for (Leaf& leaf : leaves_) {
      const Game& game = games_[pointers_.size() % games_.size()];
      leaf.history = game.history();
      leaf.moves = legal_moves(game.position());
      pointers_.push_back(&leaf);
    }
  }

  size_t operator()() {
    const size_t size = evaluator_->batch_size();
    for (; in_flight_ < evaluator_->batches_in_flight(); ++in_flight_) {
      evaluator_->submit(std::span(pointers_).subspan(next_, size));
      next_ = (next_ + size) % pointers_.size();
    }
    evaluator_->collect();
    --in_flight_;
    return size;
  }

 private:
  std::vector<Game> games_;
  std::vector<Leaf> leaves_;
  std::vector<Leaf*> pointers_;
  std::unique_ptr<Evaluator> evaluator_;  // after the leaves, so that it lets go of them first
  size_t next_ = 0, in_flight_ = 0;
};

}  // namespace

double evaluator_throughput(const EvaluatorFactory& evaluators, const Trial& trial) {
  const auto prepare = [&](int thread) -> Work {
    return {[repeater = std::make_shared<Repeater>(evaluators, thread)] { return (*repeater)(); }};
  };
  return rates_of(trial, prepare).evaluations;
}

SelfplayRates selfplay_throughput(const EvaluatorFactory& evaluators, const Trial& trial,
                                  SelfplayOptions options) {
  Resignation resignation({});
  options.random_plies = kMostRandomPlies;
  return rates_of(trial, [&](int thread) -> Work {
    const auto player =
        std::make_shared<Selfplayer>(options, resignation, thread, [](GameRecord&&) {});
    player->use_network({evaluators});
    return {[player] { return player->play(); }, [player] { return player->moves_searched(); }};
  });
}

}  // namespace shahmat
