#include "training/step/muon.h"

#include <ATen/ATen.h>

#include <cmath>
#include <map>

namespace shahmat {
namespace {

constexpr double kMomentum = 0.95;
constexpr double kUsualAdamStep = 0.2;  // as a root mean square, at a rate of 1

// On a GPU a product of matrices with sides up to this takes about as long as starting it does.
constexpr int64_t kSmallSide = 384;

// Newton and Schulz's iteration on [matrices, rows, columns], with Muon's coefficients.
at::Tensor orthogonalised(at::Tensor x) {
  x = x / (x.square().sum({1, 2}, /*keepdim=*/true).sqrt_() + 1e-20);
  for (int round = 0; round < 5; ++round) {
    const at::Tensor gram = x.bmm(x.mT());
    x = x.baddbmm(gram.baddbmm(gram, gram, -4.7750, 2.0315), x, 3.4445);
  }
  return x;
}

// Lying on its longer side.
at::Tensor lying(const at::Tensor& stack) {
  return stack.size(1) > stack.size(2) ? stack.mT() : stack;
}

// Zeros around a matrix do not change the result, so the stacks go together, padded to one size.
void orthogonalise_together(const Tensors& stacks) {
  int64_t count = 0, rows = 0, columns = 0;
  for (const at::Tensor& stack : stacks) {
    count += stack.size(0);
    rows = std::max(rows, lying(stack).size(1));
    columns = std::max(columns, lying(stack).size(2));
  }
  const auto for_each_place = [&](const at::Tensor& all, const auto& visit) {
    int64_t first = 0;
    for (const at::Tensor& stack : stacks) {
      const at::Tensor own = lying(stack);
      visit(own,
            all.narrow(0, first, own.size(0)).slice(1, 0, own.size(1)).slice(2, 0, own.size(2)));
      first += own.size(0);
    }
  };
  const at::Tensor padded = stacks[0].new_zeros({count, rows, columns});
  for_each_place(padded, [](const at::Tensor& own, const at::Tensor& place) { place.copy_(own); });
  for_each_place(orthogonalised(padded), [](at::Tensor own, const at::Tensor& place) {
    at::mul_out(own, place, at::scalar_to_tensor(kUsualAdamStep * std::sqrt(own.size(2))));
  });
}

}  // namespace

void orthogonalise(const Tensors& matrices, bool small_ones_together) {
  // Matrices of one size go together, so a deeper tower takes no more kernels.
  std::map<std::vector<int64_t>, Tensors> by_size;
  for (const at::Tensor& matrix : matrices) by_size[matrix.sizes().vec()].push_back(matrix);
  Tensors small, sources, targets;
  for (const auto& [sizes, alike] : by_size) {
    const at::Tensor stack = at::stack(alike);
    if (small_ones_together && std::ranges::max(sizes) <= kSmallSide) {
      small.push_back(stack);
    } else {
      orthogonalise_together({stack});
    }
    std::ranges::copy(stack.unbind(), std::back_inserter(sources));
    std::ranges::copy(alike, std::back_inserter(targets));
  }
  if (!small.empty()) orthogonalise_together(small);
  if (!targets.empty()) at::_foreach_copy_(targets, sources);
}

void muon_step(const Architecture& shape, const FlatTensors& weights, const FlatTensors& gradient,
               const FlatTensors& momentum, const at::Tensor& rate, double weight_decay,
               const at::Tensor& finite) {
  const at::Tensor step =
      gradient.with_role(TensorSpec::Hidden).masked_fill_(finite.logical_not(), 0);
  const at::Tensor taken = finite.to(at::kFloat);
  step.lerp_(momentum.with_role(TensorSpec::Hidden).lerp_(step, taken * (1 - kMomentum)),
             kMomentum);

  const std::vector<TensorSpec> layout = tensor_layout(shape);
  Tensors matrices;
  for (size_t i = 0; i < layout.size(); ++i) {
    if (layout[i].role == TensorSpec::Hidden)
      matrices.push_back(as_laid_out(gradient.each()[i]).flatten(1));
  }
  orthogonalise(matrices, step.is_cuda());

  const at::Tensor hidden = weights.with_role(TensorSpec::Hidden);
  hidden.addcmul_(step.add_(hidden, weight_decay), taken * rate, -1);
}

}  // namespace shahmat
