#pragma once

#include "nn/lc0/lc0_values.h"

namespace shahmat::lc0 {

// Where in a file the tensors of a resnet or a transformer are, by their names.
struct Places {
  // Makes the messages that `weights` lacks.
  Places(const shahmat::Architecture& shape, Weights& weights);

  std::map<std::string, Values*> plain;
  // NAME.weight, with its batch norm's gamma, beta, mean and variance.
  std::map<std::string, Convolution*> normalised;
};

// Between a file's only heads, and the two that Lc0 plays with in its sets of them.
void take_heads_from_sets(Weights& weights);
void put_heads_in_sets(Weights& weights);

// Lc0's files take the half-move clock, and give moves left, in plies; our networks scale both.
void scale_to_plies(Network& network);
void scale_from_plies(Network& network);

// Lc0's number for each of our activations, in the fields for smolgen and feed-forward layers.
constexpr std::array<uint32_t, 8> kActivationCodes{2, 1, 7, 8, 6, 3, 4, 5};

}  // namespace shahmat::lc0
