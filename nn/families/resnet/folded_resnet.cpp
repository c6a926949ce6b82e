#include "nn/families/resnet/folded_resnet.h"

#include <cmath>

namespace shahmat {
namespace {

size_t padded(size_t width) {
  return (width + kChannelMultiple - 1) / kChannelMultiple * kChannelMultiple;
}

// Takes layers one after another, in the order of tensor_layout().
class Folder {
 public:
  explicit Folder(const Network& network)
      : layout_(tensor_layout(network.shape)), tensors_(network.tensors) {}

  FoldedLayer normalised_conv() {
    FoldedLayer layer = weights();
    const auto& gamma = take();
    const auto& beta = take();
    const auto& mean = take();
    const auto& variance = take();
    for (size_t out = 0; out < gamma.size(); ++out) {
      const float scale = gamma[out] / std::sqrt(variance[out] + kBatchNormEpsilon);
      layer.biases[out] = beta[out] - scale * mean[out];
      for (size_t i = 0; i < layer.row_length(); ++i)
        layer.weights[out * layer.row_length() + i] *= scale;
    }
    return layer;
  }

  // Each of `groups` equal groups of outputs is padded by itself.
  FoldedLayer biased(size_t dense_side = 1, size_t groups = 1) {
    FoldedLayer layer = weights(dense_side, groups);
    const auto& biases = take();
    for (size_t out = 0; out < biases.size(); ++out)
      layer.biases[padded_place(out, biases.size() / groups)] = biases[out];
    return layer;
  }

  FoldedResnet::Head head() { return {normalised_conv(), biased(8), biased()}; }

  void pass_over(size_t tensors) { next_ += tensors; }

 private:
  static size_t padded_place(size_t out, size_t group) {
    return out / group * padded(group) + out % group;
  }

  const std::vector<float>& take() { return tensors_[next_++]; }

  FoldedLayer weights(size_t dense_side = 1, size_t groups = 1) {
    const std::vector<int64_t>& dims = layout_[next_].dims;
    const std::vector<float>& values = take();
    const size_t outputs = dims[0];
    const size_t side = dims.size() == 4 ? dims[2] : dense_side;
    const size_t inputs = values.size() / (outputs * side * side);
    FoldedLayer layer{groups * padded(outputs / groups), side, padded(inputs)};
    layer.weights.resize(layer.outputs * layer.row_length());
    layer.biases.resize(layer.outputs);
    auto value = values.begin();
    for (size_t out = 0; out < outputs; ++out) {
      float* row = &layer.weights[padded_place(out, outputs / groups) * layer.row_length()];
      for (size_t in = 0; in < inputs; ++in) {
        for (size_t tap = 0; tap < side * side; ++tap) row[tap * layer.inputs + in] = *value++;
      }
    }
    return layer;
  }

  std::vector<TensorSpec> layout_;
  const TensorValues& tensors_;
  size_t next_ = 0;
};

}  // namespace

FoldedResnet fold_resnet(const Network& network) {
  Folder folder(network);
  FoldedResnet folded;
  folded.stem = folder.normalised_conv();
  folded.blocks.resize(network.shape["blocks"]);
  for (FoldedResnet::Block& block : folded.blocks) {
    block.conv1 = folder.normalised_conv();
    block.conv2 = folder.normalised_conv();
    if (network.shape["se_width"] == 0) continue;
    block.squeeze = folder.biased();
    block.excite = folder.biased(1, 2);
  }
  if (has_attention_policy(network.shape)) {
    folder.pass_over(attention_policy_layout(network.shape).size());
  } else {
    folded.policy_conv = folder.normalised_conv();
    folded.policy_out = folder.biased(8);
  }
  folded.value = folder.head();
  folded.moves_left = folder.head();
  return folded;
}

}  // namespace shahmat
