#include "training/step/losses.h"

#include <ATen/ATen.h>

namespace shahmat {
namespace {

// KL(target, softmax(logits)), summed over the batch.
at::Tensor divergence(const at::Tensor& logits, const at::Tensor& target) {
  const at::Tensor flat = target.flatten();
  return flat.dot(flat.clamp_min(1e-12).log_()) - flat.dot(logits.log_softmax(1).flatten());
}

}  // namespace

BatchLoss compute_loss(const Heads& heads, const DeviceBatch& batch,
                       const TrainerOptions& options) {
  const auto size = static_cast<double>(batch.inputs.size());
  const at::Tensor policy = divergence(heads.at(kPolicyHead), batch.policy) / size;
  const at::Tensor value = divergence(heads.at(kWdlHead), batch.wdl) / size;
  const at::Tensor& plies = batch.moves_left;
  const at::Tensor moves_left =
      (at::huber_loss(heads.at(kMovesLeftHead), plies / kPliesPerUnit, at::Reduction::None) *
       plies.ge(0))
          .mean();

  const at::Tensor chances = heads.at(kWdlHead).detach().softmax(1);
  const at::Tensor spread = (chances.select(1, 0) - chances.select(1, 2)).std(/*unbiased=*/false);
  return {policy.add(value, options.value_weight).add(moves_left, options.moves_left_weight),
          at::stack({policy.detach(), value.detach(), moves_left.detach(), spread})};
}

Lesson lesson_of(const TrainingBatch& batch, const TrainerOptions& options, int64_t positions) {
  const auto each = [&](double weight) {
    return static_cast<float>(weight / static_cast<double>(positions));
  };
  return {batch.inputs,
          batch.policy.data(),
          batch.wdl.data(),
          batch.moves_left.data(),
          {each(1), each(options.value_weight), each(options.moves_left_weight)}};
}

at::Tensor figures_of(const LossSums& sums, int64_t positions) {
  const auto size = static_cast<double>(positions);
  const double variance = sums.squared_values / size - std::pow(sums.values / size, 2);
  return at::tensor({sums.policy / size, sums.value / size, sums.moves_left / size,
                     std::sqrt(std::max(variance, 0.0))},
                    at::kFloat);
}

double move_accuracy(const Heads& heads, const TrainingBatch& batch) {
  const at::Tensor choices = heads.at(kPolicyHead).argmax(1).cpu();
  double hits = 0;
  for (int64_t i = 0; i < batch.inputs.size; ++i) {
    const auto target = batch.policy_of(i);
    const auto choice = static_cast<size_t>(choices.const_data_ptr<int64_t>()[i]);
    if (choice < target.size() && target[choice] == std::ranges::max(target)) ++hits;
  }
  return hits / static_cast<double>(batch.inputs.size);
}

}  // namespace shahmat
