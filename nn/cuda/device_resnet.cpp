#include "nn/cuda/device_resnet.h"

#include <ATen/ATen.h>

#include "nn/batching/lane.h"
#include "nn/encoding/lc0_policy.h"
#include "nn/torch/model.h"
#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

// Without the biases, which are added in the same pass as the activation.
at::Tensor sums_of(const at::Tensor& weights, const at::Tensor& x) {
  if (weights.size(1) == 3) {
    return at::conv2d(x.permute({0, 3, 1, 2}), weights.permute({0, 3, 1, 2}), {}, 1, 1)
        .permute({0, 2, 3, 1})
        .contiguous();
  }
  return at::linear(weights.size(1) == 8 ? x.flatten(1) : x, weights.flatten(1));
}

}  // namespace

DeviceResnet::DeviceResnet(const NetworkShape& shape, const FoldedResnet& folded, Device device)
    : mish_(shape.mish) {
  std::vector<float> host;
  const auto append = [&](const std::vector<float>& values) {
    const auto start = std::ssize(host);
    host.insert(host.end(), values.begin(), values.end());
    host.resize((host.size() + 127) / 128 * 128);  // as CUDA aligns its allocations, in any type
    return start;
  };
  const auto places = folded.converted([&](const FoldedLayer& layer) {
    return std::tuple{&layer, append(layer.weights), append(layer.biases)};
  });
  block_ = at::from_blob(host.data(), {std::ssize(host)})
               .to(torch_device(device), at::kFloat, /*non_blocking=*/false, /*copy=*/true);
  layers_ = places.converted([&](const auto& place) {
    const auto& [layer, weights, biases] = place;
    const auto outputs = std::ssize(layer->biases);
    const auto side = static_cast<int64_t>(layer->side);
    return Layer{block_.narrow(0, weights, std::ssize(layer->weights))
                     .view({outputs, side, side, static_cast<int64_t>(layer->inputs)}),
                 block_.narrow(0, biases, outputs)};
  });

  std::vector<int16_t> table(kPolicyOutputs);
  for (int output = 0; output < kPolicyOutputs; ++output)
    table[output] = place_of_logit(shape, output);
  places_ = at::tensor(table).to(block_.device());
}

DeviceResnet::DeviceResnet(const DeviceResnet& model, at::ScalarType type,
                           const Operations& operations)
    : mish_(model.mish_),
      operations_(operations),
      block_(at::empty_like(model.block_, type)),
      places_(model.places_) {
  const auto own = [&](const at::Tensor& part) {
    return block_.as_strided(part.sizes(), part.strides(), part.storage_offset());
  };
  layers_ = model.layers_.converted(
      [&](const Layer& layer) { return Layer{own(layer.weights), own(layer.biases)}; });
}

void DeviceResnet::copy_weights(const DeviceResnet& other) const { block_.copy_(other.block_); }

at::Tensor DeviceResnet::activated(const Layer& layer, const at::Tensor& x) const {
  at::Tensor y = sums_of(layer.weights, x);
  operations_.finish_layer(y, layer.biases, mish_, {}, {});
  return y;
}

at::Tensor DeviceResnet::block(const Layers::Block& layers, const at::Tensor& x) const {
  at::Tensor y = sums_of(layers.conv2.weights, activated(layers.conv1, x));
  at::Tensor excitation;
  if (layers.squeeze.biases.numel() > 0) {
    const at::Tensor means = y.mean({1, 2}).add_(layers.conv2.biases);
    excitation = at::linear(activated(layers.squeeze, means), layers.excite.weights.flatten(1),
                            layers.excite.biases);
  }
  operations_.finish_layer(y, layers.conv2.biases, mish_, excitation, x);
  return y;
}

OutputSums DeviceResnet::head(const Layers::Head& layers, const at::Tensor& x) const {
  return {sums_of(layers.out.weights, activated(layers.hidden, activated(layers.conv, x))),
          layers.out.biases};
}

void DeviceResnet::evaluate(const BatchTensors& batch, int64_t count) const {
  at::Tensor x = operations_.expand_planes(batch.planes.narrow(0, 0, count), block_.scalar_type());
  x = activated(layers_.stem, x);
  for (const Layers::Block& layers : layers_.blocks) x = block(layers, x);
  const OutputSums policy{sums_of(layers_.policy_out.weights, activated(layers_.policy_conv, x)),
                          layers_.policy_out.biases};
  operations_.finish_outputs(policy, head(layers_.value, x), head(layers_.moves_left, x), places_,
                             {{},
                              batch.move_starts.narrow(0, 0, count + 1),
                              batch.policy_outputs,
                              batch.values.narrow(0, 0, count),
                              batch.priors});
}

}  // namespace shahmat
