#include "nn/families/resnet/torch/resnet_model.h"

#include <ATen/ATen.h>

#include <bit>

#include "nn/encoding/lc0_planes.h"
#include "nn/encoding/lc0_policy.h"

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

  // A row for each position: by policy_index(), or with channels last by square and plane.
  at::Tensor policy(const at::Tensor& x) {
    const at::Tensor y = activated_conv(x);
    if (shape_["policy_channels"] > 0) return dense(y.flatten(1));
    const auto tensor = take(2);
    return at::conv2d(y, tensor[0], tensor[1], 1, 1).permute({0, 2, 3, 1}).flatten(1);
  }

  at::Tensor head(const at::Tensor& x) {
    return dense(activate(dense(activated_conv(x).flatten(1))));
  }

 private:
  Tensors::const_iterator take(int count) { return std::exchange(next_, next_ + count); }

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

// Only the bitboards go to the device.
at::Tensor input_planes(const InputTensors& inputs, at::ScalarType type) {
  static_assert(std::endian::native == std::endian::little, "a bitboard's bytes are its ranks");
  const at::Tensor ranks = inputs["planes"].view(at::kByte).unflatten(1, {kInputPlanes, 8});
  const at::Tensor files = at::arange(8, ranks.options()).unsqueeze(1);
  const at::Tensor planes =
      ranks.mT().contiguous().unsqueeze(2).bitwise_right_shift(files).bitwise_and_(1).to(type);
  planes.select(3, kClockPlane).mul_(inputs["clock"].to(at::kFloat).unsqueeze(2) / kClockScale);
  return planes.permute({0, 3, 1, 2});
}

FamilyModel::Forward resnet_forward(const Architecture& shape, at::Device device,
                                    Operators /*operators*/) {
  return [shape, places = places_of_logits(shape).to(device, at::kLong)](
             const Tensors& tensors, const InputTensors& inputs, Pass pass) {
    Layers layers(tensors, shape, pass);
    at::Tensor x = layers.activated_conv(input_planes(inputs, tensors[0].scalar_type()));
    for (int block = 0; block < shape["blocks"]; ++block) x = layers.block(x);
    const at::Tensor legal = places.take(inputs["policy_output"].squeeze(2).to(at::kLong));
    const at::Tensor logits = layers.policy(x).gather(1, legal).to(at::kFloat);
    return Heads{{kPolicyHead, logits.masked_fill(inputs.is_padding(), kNoMoveLogit)},
                 {kWdlHead, layers.head(x)},
                 {kMovesLeftHead, layers.head(x).squeeze(1)}};
  };
}

size_t resnet_activations(const Architecture& shape) {
  // A block holds three layers at once, and cuDNN may want as much again as one of them.
  constexpr size_t kLayersAtOnce = 4;
  return 64 * (kInputPlanes + kLayersAtOnce * shape["width"] + kPolicyPlanes);
}

}  // namespace

const FamilyModel& resnet_model() {
  static const FamilyModel model{.family = &resnet_family(),
                                 .forward = resnet_forward,
                                 .fast_path = resnet_uploader,
                                 .activations = resnet_activations};
  return model;
}

}  // namespace shahmat
