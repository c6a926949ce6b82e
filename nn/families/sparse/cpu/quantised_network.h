#pragma once

#include <vector>

#include "base/aligned.h"
#include "nn/network.h"

namespace shahmat {

// A sparse network with its tables in 16-bit integers.
struct QuantisedNetwork {
  // The input rows are scaled by 2^10; a unit's activation comes out scaled by 2^14.
  static constexpr int kInputBits = 10;
  static constexpr int kActivationBits = 14;

  explicit QuantisedNetwork(const Network& network);

  size_t width;
  float unit_scale;  // of the move layer's rows, context and units
  AlignedVector<int16_t> input_rows, output_rows, move_rows, move_outputs;
  float dot_scale;   // turns an integer product with an output row into a logit
  float move_scale;  // the same for the move layer's outputs
  float choice_weight;
  std::vector<float> input_values, head_biases, move_classes;
};

}  // namespace shahmat
