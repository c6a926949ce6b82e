#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <memory>
#include <span>

#include "engine/board/game.h"

namespace shahmat {

// The chances of the side to move.
struct Wdl {
  float win = 0, draw = 1, loss = 0;

  static Wdl from_value(float value, float draw) {
    return {std::max(0.0F, (1 + value - draw) / 2), draw, std::max(0.0F, (1 - value - draw) / 2)};
  }
  float value() const { return win - loss; }
  Wdl flipped() const { return {loss, draw, win}; }
};

// No evaluator looks further back than this, the current position included.
constexpr size_t kMaxHistory = 8;

// A position waiting for a network. It stays in place in the search that owns it.
struct Leaf {
  History history;
  MoveList moves;  // never empty

  std::array<float, kMaxMoves> priors;  // one for each move, summing to 1
  Wdl wdl;
  float moves_left = 0;    // in plies
  uint64_t cache_key = 0;  // the scheduler's: 0 unless the outputs are to be stored

  const Position& position() const { return history.back(); }

  bool is_finite() const {
    // As integers, infinities, NaNs and negative numbers all lie above every probability.
    uint32_t largest = 0;
    for (size_t i = 0; i < moves.size(); ++i)
      largest = std::max(largest, std::bit_cast<uint32_t>(priors[i]));
    return largest <= std::bit_cast<uint32_t>(2.0F) && std::isfinite(wdl.win + wdl.draw + wdl.loss);
  }
};

// What a network asks of the search that uses it.
struct SearchAdvice {
  bool adaptive = true;  // its outputs suit the adaptive search's constants; otherwise plain PUCT
  bool slow = false;     // an evaluation costs far more than a look into a cache
  float exploration_factor = 1;  // of the search's usual constant: less, for a policy to be trusted

  SearchAdvice but_slow() const { return {adaptive, true, exploration_factor}; }
};

// The only door to a network. An evaluator serves one thread.
class Evaluator {
 public:
  virtual ~Evaluator() = default;

  virtual SearchAdvice advice() const { return {}; }
  // Whether it works elsewhere, as on a GPU, while its thread goes on.
  virtual bool is_asynchronous() const { return false; }
  // How many leaves at a time it takes to run at full speed.
  virtual size_t batch_size() const { return 1; }
  // How many such batches should be out at once, to keep it busy while the thread searches.
  virtual size_t batches_in_flight() const { return 1; }
  // How many of a leaf's positions it reads.
  virtual size_t history_length() const { return 1; }
  // It reads the fifty-move count only as a whole number of these.
  virtual int clock_step() const { return 1; }
  // For an asynchronous one: how long its thread has stood idle in it so far.
  virtual double seconds_waited() const { return 0; }

  // The span and its leaves must stay valid until collected, or until the evaluator is gone.
  virtual void submit(std::span<Leaf* const> leaves) = 0;
  // Returns when the oldest uncollected batch has its results.
  virtual void collect() {}

  void evaluate(Leaf& leaf) {
    const std::array batch{&leaf};
    submit(batch);
    collect();
  }
};

// Makes evaluators that share one network's weights. May be called from any thread.
using EvaluatorFactory = std::function<std::unique_ptr<Evaluator>()>;

}  // namespace shahmat
