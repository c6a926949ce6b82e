#include "nn/attention/cpu/dense_layers.h"

#include <algorithm>

namespace shahmat::attention {
namespace {

AlignedVector<float> padded(std::span<const float> values) {
  AlignedVector<float> longer(in_whole_panels(values.size()));
  std::ranges::copy(values, longer.begin());
  return longer;
}

}  // namespace

void Activations::resize(size_t rows, size_t width) {
  rows_ = rows;
  width_ = width;
  values_.resize(std::max(values_.size(), rows * stride()));
}

void Activations::reshape_from(const Activations& other, size_t width) {
  resize(other.rows_ * other.width_ / width, width);
  // One width is a multiple of the other.
  const size_t run = std::min(width, other.width_);
  for (size_t at = 0; at < rows_ * width; at += run)
    std::copy_n(other[at / other.width_] + at % other.width_, run,
                (*this)[at / width] + at % width);
  for (size_t row = 0; row < rows_; ++row)
    std::fill((*this)[row] + width, (*this)[row] + stride(), 0.0F);
}

WeightSource::WeightSource(const Network& network, bool integers)
    : in_integers(integers), network_(network), layout_(tensor_layout(network.shape)) {
  for (size_t i = 0; i < layout_.size(); ++i) numbers_[layout_[i].name] = i;
}

std::span<const float> WeightSource::operator[](const std::string& name) const {
  if (!numbers_.contains(name)) return {};
  return network_.tensors[numbers_.at(name)];
}

Dense::Dense(std::span<const float> weights, std::span<const float> given_biases,
             size_t output_count, bool in_integers)
    : outputs(output_count), matrix(weights, outputs, in_integers), biases(padded(given_biases)) {}

Dense::Dense(const WeightSource& source, const std::string& name)
    : Dense(source[name + ".weight"], source[name + ".bias"], source.rows_of(name + ".weight"),
            source.in_integers) {}

Norm::Norm(const WeightSource& source, const std::string& name, float given_epsilon)
    : width(source[name + ".gamma"].size()),
      epsilon(given_epsilon),
      gains(padded(source[name + ".gamma"])),
      shifts(padded(source[name + ".beta"])) {}

void DensePasses::apply(const Dense& layer, const Activations& from, Activations& to,
                        Activation activation) {
  to.resize(from.rows(), layer.outputs);
  kernels.multiply(layer.matrix, from.all(), to[0], to.stride(), scratch_);
  if (layer.biases.empty() && activation == Activation::Identity) return;
  kernels.activate(activation, layer.biases.empty() ? nullptr : layer.biases.data(), to.stride(),
                   to.rows(), to[0]);
}

void DensePasses::apply(const Norm& norm, Activations& values) const {
  kernels.normalise({norm.width, norm.epsilon, norm.gains.data(), norm.shifts.data()}, values.all(),
                    values[0], nullptr);
}

}  // namespace shahmat::attention
