#pragma once

#include "nn/encoding/lc0_planes.h"
#include "nn/families/resnet/cpu/resnet_kernels.h"

namespace shahmat {

// A resnet's first convolution, straight from the bitboards. At most one input in 25 is a piece,
// so adding the weights of those beats any product.
class ResnetStem {
 public:
  explicit ResnetStem(const FoldedLayer& layer);

  // Overwrites the board, its border too, and leaves out the biases.
  void apply(const ResnetKernels& kernels, const PackedPlanes& input, float* board) const;

  const std::vector<float>& biases() const { return biases_; }

 private:
  size_t channels_;
  // Both are [plane][3][3][channels]: what a set bit adds to the cells around it, and what a full
  // plane adds to a cell in each corner, on each edge and in the middle.
  AlignedVector<float> around_bit_, of_full_plane_;
  std::vector<float> biases_;
};

}  // namespace shahmat
