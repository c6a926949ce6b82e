#include "training/step/cpu_adamw.h"

#include <ATen/Parallel.h>

#include <cmath>

namespace shahmat {
namespace {

constexpr int64_t kLeastForAThread = 1 << 16;

void update(int64_t count, const AdamwStep& step, float* __restrict weights,
            const float* __restrict gradient, float* __restrict first, float* __restrict second,
            float* __restrict averaged) {
  constexpr auto kFirstShare = static_cast<float>(1 - AdamwStep::kBeta1);
  constexpr auto kSecondShare = static_cast<float>(1 - AdamwStep::kBeta2);
  const double root = std::sqrt(1 - std::pow(AdamwStep::kBeta2, step.number));
  const auto length =
      static_cast<float>(step.rate * root / (1 - std::pow(AdamwStep::kBeta1, step.number)));
  const auto epsilon = static_cast<float>(AdamwStep::kEpsilon * root);
  const auto kept = static_cast<float>(1 - step.rate * step.weight_decay);
  const auto scale = static_cast<float>(step.gradient_scale);
  const auto share = static_cast<float>(step.average_share);
  for (int64_t i = 0; i < count; ++i) {
    const float slope = gradient[i] * scale;
    first[i] += kFirstShare * (slope - first[i]);
    second[i] += kSecondShare * (slope * slope - second[i]);
    weights[i] = kept * weights[i] - length * first[i] / (std::sqrt(second[i]) + epsilon);
    averaged[i] += share * (weights[i] - averaged[i]);
  }
}

}  // namespace

void adamw_on_the_cpu(const AdamwTensors& tensors, const AdamwStep& step) {
  at::parallel_for(0, tensors.weights.numel(), kLeastForAThread, [&](int64_t first, int64_t end) {
    const auto part = [=](const at::Tensor& tensor) { return tensor.data_ptr<float>() + first; };
    update(end - first, step, part(tensors.weights), part(tensors.gradient),
           part(tensors.first_moments), part(tensors.second_moments), part(tensors.averaged));
  });
}

}  // namespace shahmat
