#include "training/step/muon.h"

#include <ATen/ATen.h>

#include <cmath>
#include <map>

namespace shahmat {
namespace {

constexpr double kMomentum = 0.95;
constexpr double kUsualAdamStep = 0.2;  // as a root mean square, at a rate of 1

// Newton and Schulz's iteration on [matrices, rows, columns], with Muon's coefficients.
at::Tensor orthogonalised(at::Tensor x) {
  if (x.size(1) > x.size(2)) return orthogonalised(x.mT()).mT();
  x = x / (x.square().sum({1, 2}, /*keepdim=*/true).sqrt_() + 1e-20);
  for (int round = 0; round < 5; ++round) {
    const at::Tensor gram = x.bmm(x.mT());
    x = x.baddbmm(gram.baddbmm(gram, gram, -4.7750, 2.0315), x, 3.4445);
  }
  return x;
}

}  // namespace

void muon_step(const Architecture& shape, const FlatTensors& weights, const FlatTensors& gradient,
               const FlatTensors& momentum, const at::Tensor& rate, double weight_decay,
               const at::Tensor& finite) {
  const at::Tensor step =
      gradient.with_role(TensorSpec::Hidden).masked_fill_(finite.logical_not(), 0);
  const at::Tensor taken = finite.to(at::kFloat);
  step.lerp_(momentum.with_role(TensorSpec::Hidden).lerp_(step, taken * (1 - kMomentum)),
             kMomentum);

  // Matrices of one size go together, so a deeper tower takes no more kernels.
  std::map<std::vector<int64_t>, Tensors> by_size;
  const std::vector<TensorSpec> layout = tensor_layout(shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    if (layout[i].role == TensorSpec::Hidden)
      by_size[layout[i].dims].push_back(as_laid_out(gradient.each()[i]).flatten(1));
  }
  for (const auto& [dims, matrices] : by_size) {
    const double length =
        kUsualAdamStep * std::sqrt(std::max(matrices[0].size(0), matrices[0].size(1)));
    at::_foreach_copy_(matrices,
                       orthogonalised(at::stack(matrices)).contiguous().mul_(length).unbind());
  }

  const at::Tensor hidden = weights.with_role(TensorSpec::Hidden);
  hidden.addcmul_(step.add_(hidden, weight_decay), taken * rate, -1);
}

}  // namespace shahmat
