#pragma once

#include <cstddef>
#include <cstdint>

namespace shahmat::pieces {

// For each of `count` sums, `each` rows of a table. The row `none` is passed over.
struct RowChoice {
  const int32_t* rows;
  size_t count, each;
  int32_t none = -1;
};

// The inner loops that only this family has. Rows lie end to end, and are whole panels.
struct Kernels {
  // sums += their rows, and rows += their sums
  void (*gather)(const float* table, size_t width, RowChoice choice, float* sums);
  void (*scatter)(const float* sums, size_t width, RowChoice choice, float* table);

  // These take what the forward pass left, and the gradient of that.
  // In place. The columns' totals are added to `d_biases`.
  void (*through_relu)(const float* outputs, size_t width, size_t rows, float* gradient,
                       float* d_biases);
  // Adds to `d_inputs`.
  void (*through_norm)(const float* outputs, const float* scales, size_t width, size_t rows,
                       const float* gradient, float* d_inputs);
  // In place, for rows of `length` values in whole panels.
  void (*through_softmax)(const float* outputs, size_t length, size_t rows, float* gradient);
};

// For the best instruction set of this CPU.
Kernels simd_kernels();

}  // namespace shahmat::pieces
