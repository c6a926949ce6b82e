#pragma once

#include <cstdint>
#include <span>

#include "base/aligned.h"
#include "nn/precision.h"

namespace shahmat {

// Outputs are computed in panels of this many.
constexpr size_t kPanel = 16;

constexpr size_t in_whole_panels(size_t count) { return (count + kPanel - 1) / kPanel * kPanel; }

// In integers, every row of weights and of activations is scaled to this Euclidean length. No
// entry can then overflow 16 bits, nor any product of two rows 32.
constexpr float kIntegerLength = 32700;

// A matrix in the order in which the kernels read it: in floats or in integers, not both.
struct PackedMatrix {
  PackedMatrix() = default;
  // `rows` is [outputs][inputs]. Both are padded with zeros to whole panels.
  PackedMatrix(std::span<const float> rows, size_t output_count, bool in_integers);

  size_t outputs = 0, inputs = 0;
  AlignedVector<float> floats;      // [panel][input][kPanel]
  AlignedVector<int16_t> integers;  // [panel][input / 2][kPanel][2]
  AlignedVector<float> scales;      // for each output, from its integers back to floats
};

// Whether the kernels work in integers at this precision. Throws InputError for one that they lack.
bool works_in_integers(Precision precision);

}  // namespace shahmat
