#pragma once

#include "nn/cpu/dense_kernels.h"
#include "nn/network.h"

// Layers of any size on the CPU's kernels, which work in whole panels.
namespace shahmat::attention {

// Rows that lie end to end. What pads each to whole panels is finite if the rest is.
class Activations {
 public:
  // Its values are then unset.
  void resize(size_t rows, size_t width);
  // Takes the values, in their order, as rows of another width.
  void reshape_from(const Activations& other, size_t width);

  size_t rows() const { return rows_; }
  size_t stride() const { return in_whole_panels(width_); }
  float* operator[](size_t row) { return &values_[row * stride()]; }
  const float* operator[](size_t row) const { return &values_[row * stride()]; }
  Rows all() const { return {values_.data(), stride(), rows_}; }

 private:
  size_t rows_ = 0, width_ = 0;
  AlignedVector<float> values_;
};

// Where layers get their tensors.
class WeightSource {
 public:
  WeightSource(const Network& network, bool integers);

  // Empty if the network has none of that name.
  std::span<const float> operator[](const std::string& name) const;
  size_t rows_of(const std::string& name) const { return layout_[numbers_.at(name)].dims[0]; }

  bool in_integers;

 private:
  const Network& network_;
  Layout layout_;
  std::map<std::string, size_t> numbers_;
};

struct Dense {
  Dense() = default;
  Dense(std::span<const float> weights, std::span<const float> given_biases, size_t output_count,
        bool in_integers);
  Dense(const WeightSource& source, const std::string& name);

  size_t outputs = 0;
  PackedMatrix matrix;
  AlignedVector<float> biases;  // empty if it has none
};

struct Norm {
  Norm() = default;
  Norm(const WeightSource& source, const std::string& name, float given_epsilon);

  size_t width = 0;
  float epsilon = 0;
  AlignedVector<float> gains, shifts;
};

// Applies them. It serves one thread.
class DensePasses {
 public:
  void apply(const Dense& layer, const Activations& from, Activations& to,
             Activation activation = Activation::Identity);
  void apply(const Norm& norm, Activations& values) const;

  DenseKernels kernels = simd_dense_kernels();

 private:
  DenseKernels::Scratch scratch_;
};

}  // namespace shahmat::attention
