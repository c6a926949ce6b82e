#pragma once

#include "nn/cpu/dense_kernels.h"

namespace shahmat {

// Attention among the tokens of one position. It serves one thread.
class Attention {
 public:
  // A head has room for `head_room` values, which are whole panels. Products of queries and keys
  // are multiplied by `scale`.
  Attention(size_t heads, size_t head_room, float scale)
      : heads_(heads), head_room_(head_room), scale_(scale) {}

  size_t width() const { return heads_ * head_room_; }
  size_t shares_for(size_t tokens) const { return heads_ * tokens * in_whole_panels(tokens); }

  // A token's row holds all its queries, then its keys, then its values. `shares` is
  // [head][token][token, in whole panels]: it brings the biases, and is left with the softmax.
  // The rows of `out` lie end to end.
  void apply(Rows tokens, float* shares, float* out);

  // Rows of width() as [channel][token, in whole panels], valid until the next call.
  const float* transposed(Rows rows, float factor);

 private:
  size_t heads_, head_room_;
  float scale_;
  DenseKernels kernels_ = simd_dense_kernels();
  AlignedVector<float> transposed_;
};

}  // namespace shahmat
