#include "nn/families/resnet/torch/resnet_model.h"

#include <ATen/ATen.h>

#include "nn/attention/torch/attention_model.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/encoding/lc0_policy.h"
#include "nn/torch/lc0_inputs.h"

namespace shahmat {
namespace {

// Applies layers one after another, taking their tensors in the order of tensor_layout().
class Layers {
 public:
  Layers(const Tensors& tensors, const Architecture& shape, Pass pass)
      : next_(tensors.begin()), shape_(shape), pass_(pass) {}

  at::Tensor activated_conv(const at::Tensor& x) { return activate(normalised_conv(x)); }

  at::Tensor block(const at::Tensor& x) {
    const at::Tensor y = normalised_conv(activated_conv(x));
    if (shape_["se_width"] == 0) return activate(x + y);
    const at::Tensor excitation = dense(activate(dense(y.mean({2, 3}))));
    const auto halves = excitation.view({x.size(0), -1, 1, 1}).chunk(2, 1);
    return activate(at::addcmul(x + halves[1], halves[0].sigmoid(), y));
  }

  // A row for each position, as places_of_logits() has it.
  at::Tensor policy(const at::Tensor& x) {
    if (has_attention_policy(shape_)) {
      const Layout own = attention_policy_layout(shape_);
      return attention::NamedLayers(own, {take(std::ssize(own)), own.size()})
          .policy(attention_policy_of(shape_), x.flatten(2).mT());
    }
    const at::Tensor y = activated_conv(x);
    if (shape_["policy_channels"] > 0) return dense(y.flatten(1));
    const auto tensor = take(2);
    return at::conv2d(y, tensor[0], tensor[1], 1, 1).permute({0, 2, 3, 1}).flatten(1);
  }

  at::Tensor head(const at::Tensor& x) {
    return dense(activate(dense(activated_conv(x).flatten(1))));
  }

 private:
  Tensors::const_iterator take(int64_t count) { return std::exchange(next_, next_ + count); }

  at::Tensor activate(const at::Tensor& x) const {
    return has_mish(shape_) ? at::mish(x) : x.relu_();
  }

  at::Tensor dense(const at::Tensor& x) {
    const auto tensor = take(2);
    return at::linear(x, tensor[0], tensor[1]);
  }

  at::Tensor normalised_conv(const at::Tensor& x) {
    const auto tensor = take(5);
    const at::Tensor y = at::conv2d(x, tensor[0], {}, 1, tensor[0].size(2) / 2);
    if (pass_ == Pass::Calibrate) calibrate(y, tensor[1], tensor[2], tensor[3], tensor[4]);
    return at::batch_norm(y, tensor[1], tensor[2], tensor[3], tensor[4], pass_ == Pass::Train, 0.1,
                          kBatchNormEpsilon, true);
  }

  static void calibrate(const at::Tensor& y, const at::Tensor& gamma, const at::Tensor& beta,
                        const at::Tensor& mean, const at::Tensor& variance) {
    const auto [seen_variance, seen_mean] = at::var_mean(y, {0, 2, 3}, /*unbiased=*/false);
    const at::Tensor scale = gamma / (variance + kBatchNormEpsilon).sqrt();
    beta.addcmul_(scale, seen_mean - mean);
    gamma.copy_(scale * (seen_variance + kBatchNormEpsilon).sqrt());
    mean.copy_(seen_mean);
    variance.copy_(seen_variance);
  }

  Tensors::const_iterator next_;
  const Architecture& shape_;
  Pass pass_;
};

FamilyModel::Forward resnet_forward(const Architecture& shape, at::Device device,
                                    Operators /*operators*/) {
  return [shape, places = places_of_logits(shape).to(device, at::kLong)](
             const Tensors& tensors, const InputTensors& inputs, Pass pass) {
    Layers layers(tensors, shape, pass);
    at::Tensor x =
        layers.activated_conv(input_planes(inputs, tensors[0].scalar_type()).permute({0, 3, 1, 2}));
    for (int block = 0; block < shape["blocks"]; ++block) x = layers.block(x);
    return Heads{{kPolicyHead, legal_logits(layers.policy(x), places, inputs)},
                 {kWdlHead, layers.head(x)},
                 {kMovesLeftHead, layers.head(x).squeeze(1)}};
  };
}

size_t resnet_activations(const Architecture& shape) {
  // A block holds three layers at once, and cuDNN may want as much again as one of them.
  constexpr size_t kLayersAtOnce = 4;
  return 64 * (kInputPlanes + kLayersAtOnce * shape["width"] + kPolicyPlanes +
               kLayersAtOnce * shape["policy_width"]);
}

}  // namespace

const FamilyModel& resnet_model() {
  static const FamilyModel model{.family = &resnet_family(),
                                 .forward = resnet_forward,
                                 .fast_path = resnet_uploader,
                                 .can_fuse = [](const Architecture&) { return true; },
                                 .fused_path = fused_resnet_uploader,
                                 .activations = resnet_activations};
  return model;
}

}  // namespace shahmat
