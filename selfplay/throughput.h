#pragma once

#include "selfplay/selfplayer.h"

// Rates a second, for benchmarks. A thread's first batch, and then a fifth of its time, are not
// counted.
namespace shahmat {

struct Trial {
  int threads = 1;
  double seconds = 3;
};

// The evaluator's own peak: each thread sends the same leaves, from all stages of random games,
// again as soon as they are back.
double evaluator_throughput(const EvaluatorFactory& evaluators, const Trial& trial);

struct SelfplayRates {
  double evaluations = 0, positions = 0;
};

// With a search behind every leaf. Games begin at all stages, as they stand in a long run.
SelfplayRates selfplay_throughput(const EvaluatorFactory& evaluators, const Trial& trial,
                                  SelfplayOptions options = {});

}  // namespace shahmat
