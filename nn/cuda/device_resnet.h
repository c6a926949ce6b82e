#pragma once

#include "nn/network/folded_resnet.h"
#include "nn/torch/device.h"
#include "nn/torch/operations.h"

namespace shahmat {

// A folded resnet on a device: convolutions and products by LibTorch, channels last, and all else
// by its operations. Its weights are one block, which can be overwritten under a captured graph.
class DeviceResnet {
 public:
  // In fp32. The weights have arrived when this returns.
  DeviceResnet(const NetworkShape& shape, const FoldedResnet& folded, Device device);
  // With weights of its own, which are not set before copy_weights().
  DeviceResnet(const DeviceResnet& model, at::ScalarType type, const Operations& operations);

  // From a network of the same shape.
  void copy_weights(const DeviceResnet& other) const;

  // Sets the values and priors of the first `count` positions. Only queues work.
  void evaluate(const BatchTensors& batch, int64_t count) const;

 private:
  struct Layer {
    at::Tensor weights, biases;
  };
  using Layers = ResnetLayers<Layer>;

  at::Tensor activated(const Layer& layer, const at::Tensor& x) const;
  at::Tensor block(const Layers::Block& layers, const at::Tensor& x) const;
  OutputSums head(const Layers::Head& layers, const at::Tensor& x) const;

  bool mish_;
  Operations operations_ = stock_operators();
  at::Tensor block_, places_;
  Layers layers_;
};

}  // namespace shahmat
