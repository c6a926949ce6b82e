#pragma once

#include "nn/families/sparse/inputs/sparse_features.h"
#include "nn/network.h"

namespace shahmat {

const Family& sparse_family();

// Its Family::upgrade. The network computes what it did, unless a table has been dropped, and what
// is new in it can learn.
bool upgrade_sparse(std::string_view inputs, const Family::StoredTensors& stored,
                    TensorContent content, Network& network);

// Indices into a sparse network's tensors.
enum SparseTensor : uint8_t {
  InputRows,
  InputValues,
  OutputRows,
  HeadBiases,
  MoveClasses,
  MoveRows,      // the move layer's weights for each class
  MoveOutputs,   // from its units to a move's logit, and then to its worth
  ChoiceWeight,  // of the logarithm of the policy's normalising sum, in the value
};

// Its encoder's record of a position. That of a move is its sparse::MoveFeatures.
struct SparseRows {
  uint16_t input_count, output_count;
  std::array<uint16_t, sparse::kMaxInputs> inputs;
  std::array<uint16_t, sparse::kMaxOutputs> outputs;

  void assign(const sparse::Features& features) {
    input_count = features.inputs.size();
    output_count = features.outputs.size();
    std::ranges::copy(features.inputs, inputs.begin());
    std::ranges::copy(features.outputs, outputs.begin());
  }
};

}  // namespace shahmat
