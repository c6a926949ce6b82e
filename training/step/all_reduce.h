#pragma once

#include "training/trainer/rank_group.h"

namespace at {
class Tensor;
}

namespace shahmat {

// Sums tensors over the ranks of a data-parallel learner. Every rank must make the same calls in
// the same order, and every rank gets the same bits.
class AllReduce : public RankGroup {
 public:
  virtual int rank() const = 0;
  // Begins to replace a contiguous tensor by the sum. It must be left alone until finish().
  virtual void begin_sum(const at::Tensor& tensor) = 0;
  // What is computed from here on sees the sums. It does not wait for a GPU.
  virtual void finish() = 0;
};

}  // namespace shahmat
