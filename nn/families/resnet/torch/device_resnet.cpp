#include <ATen/ATen.h>

#include "nn/attention/torch/attention_model.h"
#include "nn/encoding/lc0_policy.h"
#include "nn/families/resnet/folded_resnet.h"
#include "nn/families/resnet/torch/fused_kernels.h"
#include "nn/families/resnet/torch/own_kernels.h"
#include "nn/families/resnet/torch/resnet_model.h"
#include "nn/families/resnet/tower_weights.h"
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

struct HostResnet {
  explicit HostResnet(const Network& network) : shape(network.shape), folded(fold_resnet(network)) {
    for (const TensorSpec& spec : attention_policy_layout(shape))
      attention_policy.push_back(network.tensor(spec.name));
  }

  Architecture shape;
  FoldedResnet folded;
  TensorValues attention_policy;
  TensorValues fused;  // the tower's weights, or each block's, if fused kernels are to run
};

class DeviceResnet final : public DeviceModel {
 public:
  DeviceResnet(const HostResnet& network, Device device)
      : shape_(network.shape),
        mish_(has_mish(shape_)),
        attention_layout_(attention_policy_layout(shape_)),
        places_(places_of_logits(shape_).to(torch_device(device))) {
    std::vector<float> host;
    const auto append = [&](const std::vector<float>& values) {
      const auto start = std::ssize(host);
      host.insert(host.end(), values.begin(), values.end());
      host.resize((host.size() + 127) / 128 * 128);  // as CUDA aligns its allocations, in any type
      return start;
    };
    const auto places = network.folded.converted([&](const FoldedLayer& layer) {
      return std::tuple{&layer, append(layer.weights), append(layer.biases)};
    });
    std::vector<int64_t> starts, fused_starts;
    std::ranges::transform(network.attention_policy, std::back_inserter(starts), append);
    std::ranges::transform(network.fused, std::back_inserter(fused_starts), append);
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
    for (size_t i = 0; i < starts.size(); ++i) {
      attention_policy_.push_back(
          block_.narrow(0, starts[i], std::ssize(network.attention_policy[i]))
              .view(attention_layout_[i].dims));
    }
    for (size_t i = 0; i < fused_starts.size(); ++i)
      fused_.push_back(block_.narrow(0, fused_starts[i], std::ssize(network.fused[i])));
  }

  std::unique_ptr<DeviceModel> computing_in(at::ScalarType type) const override {
    auto copy = std::make_unique<DeviceResnet>(*this);
    copy->block_ = at::empty_like(block_, type);
    const auto own = [&](const at::Tensor& part) {
      return copy->block_.as_strided(part.sizes(), part.strides(), part.storage_offset());
    };
    copy->layers_ = layers_.converted(
        [&](const Layer& layer) { return Layer{own(layer.weights), own(layer.biases)}; });
    std::ranges::transform(attention_policy_, copy->attention_policy_.begin(), own);
    std::ranges::transform(fused_, copy->fused_.begin(), own);
    return copy;
  }

  const at::Tensor& block() const override { return block_; }

  void evaluate(const InputTensors& inputs, const at::Tensor& values,
                const at::Tensor& priors) const override {
    const TowerOutputs tower = !fused_.empty() && tower_width(shape_) > 0
                                   ? run_tower(shape_, fused_[0], inputs)
                                   : layer_by_layer(inputs);
    finish_outputs(policy(tower.policy), head(layers_.value, tower.value),
                   head(layers_.moves_left, tower.moves_left), places_, inputs, values, priors);
  }

 private:
  struct Layer {
    at::Tensor weights, biases;
  };
  using Layers = ResnetLayers<Layer>;

  at::Tensor activated(const Layer& layer, const at::Tensor& x) const {
    at::Tensor y = sums_of(layer.weights, x);
    finish_layer(y, layer.biases, mish_, {}, {});
    return y;
  }

  TowerOutputs layer_by_layer(const InputTensors& inputs) const {
    at::Tensor x = activated(layers_.stem, expand_planes(inputs.positions, block_.scalar_type()));
    for (size_t block = 0; block < layers_.blocks.size(); ++block) x = residual(block, x);
    return {convolves_policy(shape_) ? policy_sums(x) : x, activated(layers_.value.conv, x),
            activated(layers_.moves_left.conv, x)};
  }

  at::Tensor residual(size_t block, const at::Tensor& x) const {
    const Layers::Block& layers = layers_.blocks[block];
    at::Tensor y = sums_of(layers.conv2.weights, activated(layers.conv1, x));
    if (!fused_.empty()) {
      finish_block(shape_, fused_[block], y, x);
      return y;
    }
    at::Tensor excitation;
    if (layers.squeeze.biases.numel() > 0) {
      const at::Tensor means = y.mean({1, 2}).add_(layers.conv2.biases);
      excitation = at::linear(activated(layers.squeeze, means), layers.excite.weights.flatten(1),
                              layers.excite.biases);
    }
    finish_layer(y, layers.conv2.biases, mish_, excitation, x);
    return y;
  }

  at::Tensor policy_sums(const at::Tensor& x) const {
    return sums_of(layers_.policy_out.weights, activated(layers_.policy_conv, x));
  }

  OutputSums policy(const at::Tensor& x) const {
    if (attention_policy_.empty())
      return {convolves_policy(shape_) ? x : policy_sums(x), layers_.policy_out.biases};
    const attention::NamedLayers layers(attention_layout_, attention_policy_);
    return {
        layers.policy(attention_policy_of(shape_), x.flatten(1, 2).narrow(2, 0, shape_["width"])),
        x.new_zeros({1})};
  }

  OutputSums head(const Layers::Head& layers, const at::Tensor& x) const {
    return {sums_of(layers.out.weights, activated(layers.hidden, x)), layers.out.biases};
  }

  Architecture shape_;
  bool mish_;
  Layout attention_layout_;
  Tensors attention_policy_, fused_;
  at::Tensor block_, places_;
  Layers layers_;
};

FamilyModel::Uploader uploader_of(HostResnet host) {
  return [host = std::move(host)](Device device) {
    return std::make_unique<DeviceResnet>(host, device);
  };
}

}  // namespace

FamilyModel::Uploader resnet_uploader(const Network& network) {
  return uploader_of(HostResnet(network));
}

FamilyModel::Uploader fused_resnet_uploader(const Network& network) {
  HostResnet host(network);
  if (const size_t width = tower_width(host.shape); width > 0) {
    host.fused.push_back(tower_weights(host.folded, width, convolves_policy(host.shape)));
    host.folded.blocks.clear();
  }
  std::ranges::transform(host.folded.blocks, std::back_inserter(host.fused), finishing_weights);
  return uploader_of(std::move(host));
}

at::Tensor places_of_logits(const Architecture& shape) {
  if (has_attention_policy(shape)) return attention::places_of_logits();
  if (shape["policy_channels"] > 0) return at::tensor(at::ArrayRef<int16_t>(policy_indices()));
  return at::arange(kPolicyOutputs, at::kShort).view({64, kPolicyPlanes}).mT().flatten();
}

}  // namespace shahmat
