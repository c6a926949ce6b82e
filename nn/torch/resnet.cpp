#include <ATen/ATen.h>

#include "nn/encoding/lc0_policy.h"
#include "nn/torch/model.h"
#include "nn/torch/operations.h"
#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

// Applies layers one after another, taking their tensors in the order of tensor_layout().
class Layers {
 public:
  Layers(const Tensors& tensors, const NetworkShape& shape, Pass pass)
      : next_(tensors.begin()), shape_(shape), pass_(pass) {}

  at::Tensor activated_conv(const at::Tensor& x) { return activate(normalised_conv(x)); }

  at::Tensor block(const at::Tensor& x) {
    const at::Tensor y = normalised_conv(activated_conv(x));
    if (shape_.se_width == 0) return activate(x + y);
    const at::Tensor excitation = dense(activate(dense(y.mean({2, 3}))));
    const auto halves = excitation.view({x.size(0), -1, 1, 1}).chunk(2, 1);
    return activate(at::addcmul(x + halves[1], halves[0].sigmoid(), y));
  }

  // A row for each position: by policy_index(), or with channels last by square and plane.
  at::Tensor policy(const at::Tensor& x) {
    const at::Tensor y = activated_conv(x);
    if (shape_.policy_channels > 0) return dense(y.flatten(1));
    const auto tensor = take(2);
    return at::conv2d(y, tensor[0], tensor[1], 1, 1).permute({0, 2, 3, 1}).flatten(1);
  }

  at::Tensor head(const at::Tensor& x) {
    return dense(activate(dense(activated_conv(x).flatten(1)))).to(at::kFloat);
  }

 private:
  Tensors::const_iterator take(int count) { return std::exchange(next_, next_ + count); }

  at::Tensor activate(const at::Tensor& x) const { return shape_.mish ? at::mish(x) : x.relu_(); }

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
  const NetworkShape& shape_;
  Pass pass_;
};

// Only the bitboards go to the device.
at::Tensor input_planes(const InputBatch& batch, const at::Tensor& like) {
  const at::Tensor packed = upload(std::span(batch.planes), at::kLong, like.device());
  return stock_operators()
      .expand_planes(packed.view({batch.size, kPackedWords}), like.scalar_type())
      .permute({0, 3, 1, 2});
}

at::Tensor legal_logits(const at::Tensor& policy, const NetworkShape& shape,
                        const InputBatch& batch) {
  at::Tensor places = at::full({batch.size, batch.most_moves}, -1, at::kShort);
  for (int64_t i = 0; i < batch.size; ++i) {
    std::ranges::transform(batch.policy_outputs[i],
                           places.data_ptr<int16_t>() + i * batch.most_moves,
                           std::bind_front(place_of_logit, shape));
  }
  places = upload(places, policy.device()).to(at::kLong);
  return policy.gather(1, places.clamp_min(0))
      .to(at::kFloat)
      .masked_fill(places.lt(0), kNoMoveLogit);
}

}  // namespace

int16_t place_of_logit(const NetworkShape& shape, int output) {
  if (shape.policy_channels > 0) return policy_indices()[output];
  return static_cast<int16_t>(output % 64 * kPolicyPlanes + output / 64);
}

ModelOutputs resnet_forward(const Tensors& tensors, const NetworkShape& shape,
                            const InputBatch& batch, Pass pass) {
  Layers layers(tensors, shape, pass);
  at::Tensor x = layers.activated_conv(input_planes(batch, tensors[0]));
  for (int block = 0; block < shape.blocks; ++block) x = layers.block(x);
  ModelOutputs outputs;
  outputs.policy = legal_logits(layers.policy(x), shape, batch);
  outputs.wdl = layers.head(x);
  outputs.moves_left = layers.head(x).squeeze(1);
  return outputs;
}

}  // namespace shahmat
