#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "nn/families/sparse/inputs/sparse_features.h"

namespace shahmat {

// The inner loops of training a sparse network, over chosen rows of a table `width` wide.
struct RowKernels {
  using Rows = std::span<const uint16_t>;

  // sum = the sum of the rows
  void (*sum_rows)(const float* table, size_t width, Rows rows, float* sum);
  // each row += vector
  void (*add_to_rows)(float* table, size_t width, Rows rows, const float* vector);
  // dots[i] = row i . vector
  void (*dot_rows)(const float* table, size_t width, Rows rows, const float* vector, float* dots);
  // sum = the sum of factors[i] * row i
  void (*mix_rows)(const float* table, size_t width, Rows rows, const float* factors, float* sum);
  // row i += factors[i] * vector
  void (*spread_to_rows)(float* table, size_t width, Rows rows, const float* factors,
                         const float* vector);

  // For the moves of one position.
  struct MoveLayer {
    const float *rows, *outputs, *context;
    std::span<const sparse::MoveFeatures> moves;
  };
  struct MoveLayerGradients {
    float *rows, *outputs;  // added to
    float* context;         // written
  };
  void (*move_layer)(const MoveLayer& layer, float* logits, float* worths);
  void (*move_layer_gradients)(const MoveLayer& layer, const float* d_logits, const float* d_worths,
                               const MoveLayerGradients& gradients);
};

// For the best instruction set of this CPU. Widths must be multiples of 64.
RowKernels simd_row_kernels();

}  // namespace shahmat
