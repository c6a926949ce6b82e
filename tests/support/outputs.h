#pragma once

#include <vector>

#include "engine/search/evaluator.h"
#include "nn/network.h"

// Comparing what evaluators give.
namespace shahmat {

// Positions with their histories, and outputs for them.
struct Outputs {
  std::vector<Game> games;
  std::vector<Leaf> leaves;

  // Of standard and Chess960 games of many lengths, in batches of the evaluator's size.
  static Outputs of(const EvaluatorFactory& evaluators, int positions = 20);
  // Maia 1500's, as Lc0 computed them. It has no moves-left head.
  static Outputs of_maia_in_lc0();

  // The largest difference of a prior, a chance, or moves left in hundreds, on these positions.
  float error_of(const EvaluatorFactory& evaluators) const;
};

Network maia();

}  // namespace shahmat
