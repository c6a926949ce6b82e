#pragma once

#include "nn/activation.h"
#include "nn/cpu/packed_matrix.h"

namespace shahmat {

// `count` rows, each `stride` floats after the one before.
struct Rows {
  const float* first;
  size_t stride, count;
};

// The inner loops that deep networks share on the CPU. Rows have room for whole panels.
struct DenseKernels {
  // Room for the rows of one product in integers.
  struct Scratch {
    AlignedVector<int16_t> integers;
    std::vector<float> scales;
  };
  // The left factor of a product. Swapping its steps transposes it.
  struct Factor {
    const float* first;
    size_t rows, row_step, column_step;
  };
  // A layer norm over the first `width` values of a row. The rest become zeros.
  struct Norm {
    size_t width;
    float epsilon;
    const float* gains = nullptr;
    const float* shifts = nullptr;  // both, or neither
  };

  void (*multiply)(const PackedMatrix& matrix, Rows rows, float* out, size_t out_stride,
                   Scratch& scratch);
  // out = left * right, or out += that. `columns` is a whole number of panels.
  void (*product)(Factor left, Rows right, size_t columns, float* out, size_t out_stride,
                  bool adds);
  // In place, on rows that lie end to end, after adding the biases if there are any.
  void (*activate)(Activation kind, const float* biases, size_t width, size_t rows, float* values);
  // Each row's factor goes to `scales`, if that is given.
  void (*normalise)(const Norm& norm, Rows rows, float* out, float* scales);
  // In place, over the first `length` values of each row. The rest become zeros.
  void (*softmax)(float* values, size_t length, size_t rows);
  // out[column][row, in whole panels] = factor * rows[row][column]
  void (*transpose)(Rows rows, size_t columns, float factor, float* out);
  // to += factor * from
  void (*add_scaled)(const float* from, float factor, size_t count, float* to);
  // The product of rows of `length` with `weights`, which lie end to end.
  float (*dot)(Rows rows, size_t length, const float* weights);
};

// For the best instruction set of this CPU.
DenseKernels simd_dense_kernels();

}  // namespace shahmat
