// The sparse network for a GPU. The batch's lists go there as they are, in 16 bits, and are
// unpacked there. Every backward pass is a product or an atomic addition, so nothing is sorted and
// nothing waits for the device.
#include <ATen/ATen.h>

#include "nn/torch/model.h"
#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

constexpr int64_t kWordsPerMove = sizeof(sparse::MoveFeatures) / sizeof(uint16_t);
static_assert(offsetof(sparse::MoveFeatures, classes) == sizeof(uint16_t));
static_assert(std::max({sparse::kInputRows, sparse::kOutputRows, sparse::kMoveClasses}) <
              INT16_MAX);

struct Lists {
  template <typename T>
  Lists(const Ragged<T>& lists, at::Device device)
      : items(upload(std::span(lists.items), at::kShort, device).to(at::kLong)),
        count(std::ssize(lists.items)) {
    const at::Tensor bounds = upload(std::span(lists.starts), at::kLong, device);
    starts = bounds.slice(0, 0, -1);
    ends = bounds.slice(0, 1);
  }

  at::Tensor numbers() const { return at::arange(count, starts.options()); }
  // The position of each item.
  at::Tensor owners() const {
    return at::searchsorted(ends, numbers(), /*out_int32=*/false, /*right=*/true);
  }

  at::Tensor items, starts, ends;
  int64_t count;
};

// [positions, kInputRows]. With so few rows, a dense product is a small task for a GPU.
at::Tensor rows_in_use(const InputBatch& batch, const at::Tensor& like) {
  const Lists inputs(batch.input_rows, like.device());
  return like.new_zeros({batch.size * sparse::kInputRows})
      .index_add_(0, inputs.items.add(inputs.owners(), sparse::kInputRows),
                  like.new_ones({inputs.count}))
      .view({batch.size, -1});
}

at::Tensor picked(const at::Tensor& values, const at::Tensor& places) {
  return values.flatten().index_select(0, places.flatten()).view(places.sizes());
}

}  // namespace

ModelOutputs sparse_forward_packed(const Tensors& tensors, const InputBatch& batch) {
  const at::Device device = tensors[0].device();
  const at::Tensor used = rows_in_use(batch, tensors[InputRows]);
  const at::Tensor hidden = used.mm(tensors[InputRows]).clamp(0, 1).square();
  const at::Tensor dots = at::linear(hidden, tensors[OutputRows]);

  const Lists outputs(batch.output_rows, device);
  const Lists moves(batch.move_features, device);
  const at::Tensor owners = moves.owners();
  const at::Tensor features = moves.items.view({-1, kWordsPerMove});
  const at::Tensor classes = features.slice(1, 1);
  const at::Tensor origins = outputs.starts.take(owners) + features.select(1, 0);
  const at::Tensor destinations = (outputs.ends - moves.ends).take(owners) + moves.numbers();
  const at::Tensor rows = outputs.items.take(at::stack({origins, destinations}));

  const at::Tensor units = (tensors[MoveRows]
                                .index_select(0, classes.flatten())
                                .view({moves.count, -1, sparse::kMoveUnits})
                                .sum(1) +
                            dots.slice(1, sparse::kContextRows).index_select(0, owners))
                               .relu();
  const auto from_units = at::linear(units, tensors[MoveOutputs]).unbind(1);
  const at::Tensor logits =
      picked(dots, rows.add(owners, sparse::kOutputRows)).sum(0) + from_units[0] +
      picked(tensors[MoveClasses], classes.slice(1, 0, sparse::kScalarsPerMove)).sum(1);

  const at::Tensor places =
      (moves.numbers() - moves.starts.take(owners)).add_(owners, batch.most_moves);
  const auto padded = [&](const at::Tensor& values, float padding) {
    return values.new_full({batch.size * batch.most_moves}, padding)
        .scatter(0, places, values)
        .view({batch.size, -1});
  };
  const at::Tensor heads = outputs.items.take(outputs.starts.unsqueeze(1) +
                                              at::arange(sparse::kHeadRows, owners.options()));
  return sparse_outputs(tensors, padded(logits, kNoMoveLogit), dots.gather(1, heads),
                        used.mv(tensors[InputValues]).unsqueeze(1), padded(from_units[1], 0));
}

}  // namespace shahmat
