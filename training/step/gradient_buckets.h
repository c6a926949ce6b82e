#pragma once

#include "nn/torch/flat_tensors.h"
#include "training/step/all_reduce.h"

namespace shahmat {

// Adds a pass's gradients, of any type, to those in `sums`, with a few kernels in all.
void add_gradients(const Tensors& sums, const Tensors& gradients);

// Sums a gradient over the ranks while the backward pass runs: each stretch of the flat gradient
// leaves as soon as the pass has produced all of it.
class GradientBuckets {
 public:
  // The weights must require gradients, and must not be used after this object has gone.
  GradientBuckets(const Tensors& weights, const FlatTensors& gradient, AllReduce& ranks,
                  int64_t bucket_floats);
  GradientBuckets(const GradientBuckets&) = delete;
  GradientBuckets& operator=(const GradientBuckets&) = delete;

  // Runs a backward pass, adds what it produces to the gradient, and begins the sums. Throws Error
  // if the pass fails after some have begun, since the step can then not be tried again.
  void during(const std::function<void()>& backward);

 private:
  struct Bucket {
    std::vector<size_t> members;  // of each_learned(), descending
    at::Tensor stretch;
  };

  void receive(size_t member, const at::Tensor& gradient);

  const FlatTensors& gradient_;
  AllReduce& ranks_;
  std::vector<Bucket> buckets_;  // in the order of sending, which is the same on every rank
  Tensors received_;             // empty outside during()
  size_t sent_ = 0;
};

}  // namespace shahmat
