#pragma once

#include <stop_token>

#include "base/report/observer.h"
#include "engine/search/evaluator.h"

namespace shahmat {

struct BookRecipe {
  size_t openings = 5000;  // at most
  int plies = 8;
  uint64_t nodes = 3000;  // of each search
  int margin = 40;        // centipawns that a move may be worse than the best
  int balance = 100;      // and that either side may be ahead
  uint64_t seed = 1;
  int threads = 1;
};

// Openings that end in different positions, in a random order. The same for any number of threads.
// After a stop there are none.
std::vector<Game> make_book(const EvaluatorFactory& evaluators, const BookRecipe& recipe,
                            const std::stop_token& stop = {}, const Observer& observer = {});

}  // namespace shahmat
