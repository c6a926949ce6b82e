#include <ATen/ATen.h>

#include "nn/families/pieces/torch/token_operators.h"

namespace shahmat::pieces {
namespace {

constexpr int64_t kTokens = kMaxTokens;
constexpr int64_t kPairs = kTokens * kTokens;

// As add_relations() does: [positions, token, token].
at::Tensor relations_of(const InputTensors& inputs) {
  const at::Tensor places = inputs["places"].to(at::kShort);
  const at::Tensor sides = places.bitwise_right_shift(6);
  const at::Tensor ranks = places.bitwise_right_shift(3).bitwise_and_(7);
  const at::Tensor files = places.bitwise_and(7);
  const auto differences = [](const at::Tensor& values) {
    return values.unsqueeze(1) - values.unsqueeze(2);
  };
  constexpr int kOwnPlace = relation_of_places(64, 64);
  constexpr int kRankStep = relation_of_places(64, 64 + 8) - kOwnPlace;
  constexpr int kFileStep = relation_of_places(64, 64 + 1) - kOwnPlace;
  constexpr int kSideStep = relation_of_places(64, 0) - kOwnPlace;
  const at::Tensor attacks =
      inputs["attacks"]
          .unsqueeze(2)
          .bitwise_right_shift(at::arange(kTokens, inputs.move_starts.options()))
          .bitwise_and_(1);
  return attacks.mul(kAttacksIt)
      .add_(attacks.mT(), kIsAttackedByIt)
      .add_(differences(ranks).mul_((2 * sides - 1).unsqueeze(2)), kRankStep)
      .add_(differences(files), kFileStep)
      .add_(differences(sides).abs_(), kSideStep)
      .add_(kOwnPlace);
}

class StockOperators final : public PaddedOperators {
 public:
  explicit StockOperators(const InputTensors& inputs)
      : PaddedOperators(inputs), size_(inputs.size()) {
    // Each pair has its own relation to padding, or a GPU's atomic additions would queue for it.
    const at::Tensor to_padding =
        at::arange(kRelations, kRelations + kPairs, inputs.move_starts.options());
    relations_ = at::where(is_piece.view({size_, 1, kTokens}), relations_of(inputs),
                           to_padding.view({kTokens, -1}))
                     .flatten();
  }

  at::Tensor gather(const at::Tensor& table, const at::Tensor& chosen,
                    std::optional<int> none) const override {
    const at::Tensor rows = chosen.to(at::kLong).flatten();
    if (chosen.size(1) == 1 && !none) return table.index_select(0, rows);
    const at::Tensor starts = at::arange(0, rows.numel(), chosen.size(1), rows.options());
    return std::get<0>(
        at::embedding_bag(table, rows, starts, /*scale_grad_by_freq=*/false, /*mode=*/0,
                          /*sparse=*/false, {}, /*include_last_offset=*/false, none));
  }

  // In fp32, since a GPU adds in any order.
  at::Tensor add_up(const at::Tensor& values, const at::Tensor& places,
                    int64_t count) const override {
    const at::Tensor exact = values.to(at::kFloat);
    return exact.new_zeros({count, values.size(1)})
        .index_add_(0, places, exact)
        .to(values.scalar_type());
  }

  at::Tensor attended(const at::Tensor& inputs, const at::Tensor& relations) const override {
    const Tensors qkv =
        inputs.view({size_, kTokens, 3, -1, kHeadSize}).permute({2, 0, 3, 1, 4}).unbind();
    // The relations to padding shut that out. A gradient is a sum of too many terms for fp16.
    at::Tensor table = at::constant_pad_nd(relations.mT(), {0, kPairs}, kNoMoveLogit);
    if (table.requires_grad()) table = table.to(at::kFloat);
    const at::Tensor biases = table.index_select(1, relations_)
                                  .to(inputs.scalar_type())
                                  .view({-1, size_, kTokens, kTokens})
                                  .transpose(0, 1);
    return at::scaled_dot_product_attention(qkv[0], qkv[1], qkv[2], biases)
        .transpose(1, 2)
        .reshape({size_ * kTokens, -1});
  }

 private:
  int64_t size_;
  at::Tensor relations_;
};

}  // namespace

std::unique_ptr<PaddedOperators> stock_operators(const InputTensors& inputs) {
  return std::make_unique<StockOperators>(inputs);
}

}  // namespace shahmat::pieces
