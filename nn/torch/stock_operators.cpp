#include <ATen/ATen.h>

#include <bit>

#include "nn/encoding/lc0_planes.h"
#include "nn/network/network.h"
#include "nn/torch/operations.h"

namespace shahmat {
namespace {

static_assert(std::endian::native == std::endian::little, "a bitboard's bytes are its ranks");

at::Tensor expand_by_operators(const at::Tensor& packed, at::ScalarType type) {
  const at::Tensor ranks =
      packed.view(at::kByte).view({-1, kPackedWords, 8}).narrow(1, 0, kInputPlanes);
  const at::Tensor files = at::arange(8, ranks.options()).unsqueeze(1);
  at::Tensor planes =
      ranks.mT().contiguous().unsqueeze(2).bitwise_right_shift(files).bitwise_and_(1).to(type);
  const at::Tensor clocks = packed.select(1, kInputPlanes).to(at::kFloat) / kClockScale;
  planes.select(3, kClockPlane).mul_(clocks.view({-1, 1, 1}));
  return planes;
}

void finish_layer_by_operators(const at::Tensor& sums, const at::Tensor& biases, bool mish,
                               const at::Tensor& excitation, const at::Tensor& skip) {
  at::Tensor x = sums.to(at::kFloat) + biases;
  if (excitation.defined()) {
    const auto halves = excitation.to(at::kFloat).view({sums.size(0), 1, 1, -1}).chunk(2, 3);
    x = at::addcmul(halves[1], halves[0].sigmoid(), x);
  }
  if (skip.defined()) x.add_(skip);
  sums.copy_(mish ? at::mish(x) : x.relu_());
}

at::Tensor logits_of(const OutputSums& layer) {
  return (layer.sums.to(at::kFloat) + layer.biases).flatten(1);
}

// Each position gets a row of kMaxMoves, so that no size depends on the data.
void finish_outputs_by_operators(const OutputSums& policy, const OutputSums& wdl,
                                 const OutputSums& moves_left, const at::Tensor& places,
                                 const BatchTensors& batch) {
  const at::Tensor starts = batch.move_starts.to(at::kLong).unsqueeze(1);
  const at::Tensor moves = starts.slice(0, 0, -1) + at::arange(kMaxMoves, starts.options());
  const at::Tensor is_padding = moves.ge(starts.slice(0, 1));
  const at::Tensor outputs = batch.policy_outputs.take(moves.masked_fill(is_padding, 0));
  const at::Tensor priors = logits_of(policy)
                                .gather(1, places.take(outputs.to(at::kLong)).to(at::kLong))
                                .masked_fill_(is_padding, -INFINITY)
                                .softmax(1);

  // The padding goes to a spare place.
  const int64_t spare = batch.priors.size(0);
  const at::Tensor packed =
      at::zeros({spare + 1}, priors.options())
          .scatter_(0, moves.masked_fill(is_padding, spare).flatten(), priors.flatten());
  batch.priors.copy_(packed.narrow(0, 0, spare));

  const at::Tensor plies = logits_of(moves_left).narrow(1, 0, 1).relu() * kPliesPerUnit;
  const at::Tensor zero_if_finite = (priors.narrow(1, 0, 1) + plies) * 0;
  batch.values.copy_(
      at::cat({logits_of(wdl).narrow(1, 0, 3).softmax(1) + zero_if_finite, plies}, 1));
}

}  // namespace

Operations stock_operators() {
  return {expand_by_operators, finish_layer_by_operators, finish_outputs_by_operators};
}

}  // namespace shahmat
