#pragma once

#include <vector>

#include "engine/search/evaluator.h"
#include "nn/network.h"

// What a device is tried on. All of it is made here, from seeds.
namespace shahmat {

// Random weights, all of which show in outputs as varied as a trained network's. An untrained
// network would not do: it says much the same of every position, and most of its biases are 0.
Network probe_network(const Architecture& shape, uint64_t seed = 1);

// Positions from all stages of random games, standard and Chess960, with their histories.
class ProbePositions {
 public:
  explicit ProbePositions(size_t count);

  // They point into this object.
  std::vector<Leaf> leaves() const;
  // Sends them in batches of one, two, four and so on, to meet every size of graph.
  std::vector<Leaf> evaluated_by(const EvaluatorFactory& evaluators) const;

 private:
  std::vector<Game> games_;
};

// Of any prior or chance, or of the moves left in thousands. Infinite if one is not finite.
double largest_difference(const Leaf& a, const Leaf& b);
double largest_difference(const std::vector<Leaf>& a, const std::vector<Leaf>& b);

// The length of the difference over that of `expected`.
double relative_error(const TensorValues& seen, const TensorValues& expected);

}  // namespace shahmat
