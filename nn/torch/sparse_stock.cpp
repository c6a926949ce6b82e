// The sparse network in stock operators: the reference for the fused and the packed one.
#include <ATen/ATen.h>

#include "nn/torch/model.h"
#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

constexpr int kClasses = std::tuple_size_v<decltype(sparse::MoveFeatures::classes)>;

template <typename T>
at::Tensor as_indices(const std::vector<T>& values, at::Device device) {
  return at::tensor(std::vector<int64_t>(values.begin(), values.end())).to(device);
}

// [10, positions, most moves]: a move's origin row, destination row and eight classes. All 0 for
// padding, which no real origin is.
at::Tensor move_indices(const InputBatch& batch) {
  at::Tensor indices = at::zeros({2 + kClasses, batch.size, batch.most_moves}, at::kLong);
  auto entry = indices.accessor<int64_t, 3>();
  for (int64_t i = 0; i < batch.size; ++i) {
    const auto moves = batch.move_features[i];
    const auto rows = batch.output_rows[i];
    for (int64_t m = 0; m < std::ssize(moves); ++m) {
      entry[0][i][m] = rows[moves[m].origin];
      entry[1][i][m] = rows.last(moves.size())[m];
      for (int c = 0; c < kClasses; ++c) entry[2 + c][i][m] = moves[m].classes[c];
    }
  }
  return indices;
}

// [positions, 4]: the rows of each position's set of heads.
at::Tensor head_indices(const InputBatch& batch) {
  at::Tensor indices = at::empty({batch.size, sparse::kHeadRows}, at::kLong);
  auto entry = indices.accessor<int64_t, 2>();
  for (int64_t i = 0; i < batch.size; ++i) {
    for (int head = 0; head < sparse::kHeadRows; ++head)
      entry[i][head] = batch.output_rows[i][head];
  }
  return indices;
}

}  // namespace

ModelOutputs sparse_outputs(const Tensors& tensors, at::Tensor policy, const at::Tensor& heads,
                            const at::Tensor& direct, const at::Tensor& worths) {
  const at::Tensor log_priors = policy.log_softmax(1);
  const at::Tensor log_sum = policy.narrow(1, 0, 1) - log_priors.narrow(1, 0, 1);
  const at::Tensor advantage = direct + (policy.softmax(1) * worths).sum(1, /*keepdim=*/true) +
                               tensors[ChoiceWeight] * log_sum;
  const at::Tensor signs = upload(at::tensor({1.0F, 0.0F, -1.0F, 0.0F}), heads.device());
  const auto parts =
      at::addcmul(heads + tensors[HeadBiases], advantage, signs).split_with_sizes({3, 1}, 1);
  return {std::move(policy), parts[0], parts[1].squeeze(1)};
}

ModelOutputs sparse_forward_stock(const Tensors& tensors, const InputBatch& batch) {
  const at::Device device = tensors[0].device();
  const at::Tensor rows = as_indices(batch.input_rows.items, device);
  const at::Tensor starts = as_indices(batch.input_rows.starts, device).slice(0, 0, batch.size);
  const at::Tensor table = at::cat({tensors[InputRows], tensors[InputValues].unsqueeze(1)}, 1);
  const auto sums = std::get<0>(at::embedding_bag(table, rows, starts))
                        .split_with_sizes({table.size(1) - 1, 1}, 1);
  const at::Tensor dots = at::linear(sums[0].clamp(0, 1).square(), tensors[OutputRows]);

  const at::Tensor moves = move_indices(batch).to(device);
  const at::Tensor classes = moves.slice(0, 2);
  const at::Tensor scalars =
      tensors[MoveClasses].take(classes.slice(0, 0, sparse::kScalarsPerMove));
  const at::Tensor bags = classes.permute({1, 2, 0}).flatten();
  const at::Tensor bag_starts = at::arange(0, bags.numel(), kClasses, bags.options());
  const at::Tensor units = (std::get<0>(at::embedding_bag(tensors[MoveRows], bags, bag_starts))
                                .view({batch.size, -1, sparse::kMoveUnits}) +
                            dots.slice(1, sparse::kContextRows).unsqueeze(1))
                               .relu();
  const auto from_units = at::linear(units, tensors[MoveOutputs]).unbind(2);
  const at::Tensor row_dots =
      dots.gather(1, at::cat({moves[0], moves[1]}, 1)).view({batch.size, 2, -1});
  const at::Tensor policy =
      (row_dots.sum(1) + scalars.sum(0) + from_units[0]).masked_fill(moves[0].eq(0), kNoMoveLogit);
  return sparse_outputs(tensors, policy, dots.gather(1, head_indices(batch).to(device)), sums[1],
                        from_units[1]);
}

}  // namespace shahmat
