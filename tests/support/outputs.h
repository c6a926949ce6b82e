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
  bool has_moves_left = true;

  // Of standard and Chess960 games of many lengths, in batches of the evaluator's size.
  static Outputs of(const EvaluatorFactory& evaluators, int positions = 20);
  // Those of a network of the outside data, as Lc0 computed them. They lack moves left.
  static Outputs in_lc0(const std::string& network);

  // The largest difference of a prior, a chance, or moves left in hundreds, on these positions.
  float error_of(const EvaluatorFactory& evaluators) const;
};

Network outside_network(const std::string& name);
inline Network maia() { return outside_network("maia-1500"); }

constexpr std::array kOutsideAttentionNetworks{"attention-tower", "attention-map",
                                               "attention-dense"};

}  // namespace shahmat
