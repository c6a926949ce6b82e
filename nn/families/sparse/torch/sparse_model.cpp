#include "nn/families/sparse/torch/sparse_model.h"

#include <ATen/ATen.h>

namespace shahmat {
namespace {

// The reference for the fused and the packed one.
Heads sparse_forward_stock(const Tensors& tensors, const InputTensors& inputs, Pass /*pass*/) {
  const at::Tensor rows = inputs["inputs"].masked_select(is_input(inputs)).to(at::kLong);
  const at::Tensor counts = inputs["input_count"].squeeze(1);
  const at::Tensor table = at::cat({tensors[InputRows], tensors[InputValues].unsqueeze(1)}, 1);
  const auto sums = std::get<0>(at::embedding_bag(table, rows, counts.cumsum(0) - counts))
                        .split_with_sizes({table.size(1) - 1, 1}, 1);
  const at::Tensor dots = at::linear(sums[0].clamp(0, 1).square(), tensors[OutputRows]);

  const at::Tensor classes = inputs["classes"].to(at::kLong);
  const at::Tensor scalars =
      tensors[MoveClasses].take(classes.slice(2, 0, sparse::kScalarsPerMove));
  const at::Tensor bag_starts = at::arange(0, classes.numel(), classes.size(2), classes.options());
  const at::Tensor units =
      (std::get<0>(at::embedding_bag(tensors[MoveRows], classes.flatten(), bag_starts))
           .view({inputs.size(), -1, sparse::kMoveUnits}) +
       dots.slice(1, sparse::kContextRows).unsqueeze(1))
          .relu();
  const auto from_units = at::linear(units, tensors[MoveOutputs]).unbind(2);

  const at::Tensor own_dots = dots.gather(1, inputs["outputs"].to(at::kLong));
  const at::Tensor destinations = inputs["output_count"] - inputs.move_starts.diff().unsqueeze(1) +
                                  at::arange(inputs.most_moves, classes.options());
  const at::Tensor policy = own_dots.gather(1, inputs["origin"].squeeze(2).to(at::kLong)) +
                            own_dots.gather(1, destinations.clamp_max(sparse::kMaxOutputs - 1)) +
                            scalars.sum(2) + from_units[0];
  return sparse_outputs(tensors, policy.masked_fill(inputs.is_padding(), kNoMoveLogit),
                        own_dots.slice(1, 0, sparse::kHeadRows), sums[1], from_units[1]);
}

FamilyModel::Forward sparse_forward(const Architecture& /*shape*/,
                                    [[maybe_unused]] at::Device device, Operators operators) {
#ifndef SHAHMAT_CORE_ONLY
  if (operators == Operators::ForTheCpu && device.is_cpu()) {
    return [](const Tensors& tensors, const InputTensors& inputs, Pass pass) {
      return pass == Pass::Train ? sparse_forward_stock(tensors, inputs, pass)
                                 : sparse_evaluate_fused(tensors, inputs);
    };
  }
#endif
  return operators == Operators::ForAGpu ? sparse_forward_packed : sparse_forward_stock;
}

}  // namespace

at::Tensor is_input(const InputTensors& inputs) {
  return at::arange(sparse::kMaxInputs, inputs.move_starts.options()).lt(inputs["input_count"]);
}

Heads sparse_outputs(const Tensors& tensors, const at::Tensor& policy, const at::Tensor& heads,
                     const at::Tensor& direct, const at::Tensor& worths) {
  const at::Tensor log_priors = policy.log_softmax(1);
  const at::Tensor log_sum = policy.narrow(1, 0, 1) - log_priors.narrow(1, 0, 1);
  const at::Tensor advantage = direct + (policy.softmax(1) * worths).sum(1, /*keepdim=*/true) +
                               tensors[ChoiceWeight] * log_sum;
  // 1, 0, -1, 0. A captured graph could not copy them from the host.
  const at::Tensor signs = at::arange(1, -3, -1, heads.options()).fmod_(2);
  const auto parts =
      at::addcmul(heads + tensors[HeadBiases], advantage, signs).split_with_sizes({3, 1}, 1);
  return {{kPolicyHead, policy}, {kWdlHead, parts[0]}, {kMovesLeftHead, parts[1].squeeze(1)}};
}

const FamilyModel& sparse_model() {
  static const FamilyModel model{.family = &sparse_family(),
                                 .forward = sparse_forward,
#ifndef SHAHMAT_CORE_ONLY
                                 .cpu_gradient = sparse_gradient,
#endif
                                 .fp32_only = true,
                                 .gpu_operators = "packed rows"};
  return model;
}

}  // namespace shahmat
