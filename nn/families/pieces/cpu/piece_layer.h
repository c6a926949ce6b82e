#pragma once

#include "nn/cpu/attention.h"
#include "nn/families/pieces/cpu/piece_kernels.h"
#include "nn/families/pieces/pieces_family.h"

namespace shahmat::pieces {

// Positions that go through a layer together. Their tokens lie end to end, with no padding.
struct Group {
  void add(const PositionRecord& record);
  void clear();

  std::vector<size_t> counts;  // of each one's tokens
  size_t tokens = 0;
  std::vector<uint16_t> relations;
};

// A layer's tensors as the network holds them, or their gradients.
template <typename Float>
using LayerTensors = std::array<Float*, kLayerTensors>;

struct LayerWeights {
  // The tensors must last.
  LayerWeights(const LayerTensors<const float>& given, size_t width, bool in_integers);

  LayerTensors<const float> tensors;
  PackedMatrix qkv, merge, up, down;
};

// Takes groups through layers of one width, either way. It serves one thread.
class LayerPasses {
 public:
  explicit LayerPasses(size_t width);

  // The floats that forward() leaves for backward().
  size_t trace_size(const Group& group) const { return places_in_trace(group).end; }

  // Both change the tokens, or their gradient, in place.
  void forward(const LayerWeights& weights, const Group& group, float* tokens, float* trace);
  void backward(const LayerTensors<const float>& weights, const Group& group, float* d_tokens,
                const float* trace, const LayerTensors<float>& d_weights);

 private:
  struct TracePlaces {
    size_t normal1, scales1, qkv, shares, attended, normal2, scales2, hidden, end;
  };

  TracePlaces places_in_trace(const Group& group) const;
  void add_product(const PackedMatrix& matrix, Rows rows, float* tokens);
  // From the gradient of a product's outputs, to those of its matrix and of its inputs.
  void through_matrix(const float* matrix, Rows inputs, Rows d_outputs, float* d_matrix,
                      float* d_inputs) const;
  void through_attention(Rows qkv, const float* shares, const uint16_t* relations,
                         const float* d_attended, float* d_qkv, float* d_relations);

  size_t width_, heads_;
  Attention attention_;
  DenseKernels dense_ = simd_dense_kernels();
  Kernels kernels_ = simd_kernels();
  DenseKernels::Scratch scratch_;
  AlignedVector<float> narrow_, wide_, d_shares_;
};

}  // namespace shahmat::pieces
