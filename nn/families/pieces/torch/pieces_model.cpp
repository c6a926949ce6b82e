#include <ATen/ATen.h>

#include "nn/families/pieces/fused_weights.h"
#include "nn/families/pieces/torch/device_pieces.h"
#include "nn/families/pieces/torch/found_records.h"
#include "nn/families/pieces/torch/token_operators.h"

namespace shahmat {
namespace pieces {
namespace {

// One batch's way through the network. Moves are rows, as in the inputs.
class ForwardPass {
 public:
  ForwardPass(const Architecture& shape, const Tensors& tensors, const InputTensors& inputs,
              std::unique_ptr<TokenOperators> operators)
      : shape_(shape),
        tensors_(tensors),
        inputs_(inputs),
        moves_(inputs.move_places()),
        operators_(std::move(operators)) {
    const at::Tensor links = inputs.unpadded("links").to(at::kInt);
    const at::Tensor firsts =
        operators_->first_tokens.take(moves_.positions).to(at::kInt).unsqueeze(1);
    links_ = at::addcmul(links, links.sign(), firsts, int{kRoles});
    movers_ = links_.narrow(1, 0, 1).floor_divide(int{kRoles});
    if (shape["sparse_width"] == 0) return;
    sparse_ = operators_->sparse({tensors.begin() + first_of_layer(shape["layers"]), tensors.end()},
                                 inputs);
  }

  Heads heads() const {
    at::Tensor units = move_units();
    at::Tensor x = embedded(units);
    for (int layer = 0; layer < shape_["layers"]; ++layer)
      x = operators_->layer(x, std::span(tensors_).subspan(first_of_layer(layer), kLayerTensors));
    x = operators_->normalised(x);

    const at::Tensor links = operators_->product(x, tensors_[Links]).view({-1, units.size(1)});
    units = operators_->gather(links, links_, 0).add_(units).relu_();
    const at::Tensor queries =
        operators_->gather(dense(x, Queries), movers_).view({units.size(0), 2, -1});
    const Tensors of_moves = (queries * units.unsqueeze(1)).sum(2, false, at::kFloat).unbind(1);
    at::Tensor policy = moves_.padded(of_moves[0], sparse_.empty() ? kNoMoveLogit : 0);
    if (!sparse_.empty()) policy = policy + sparse_.at(kPolicyHead);
    const at::Tensor advantage =
        (policy.softmax(1) * moves_.padded(of_moves[1], 0)).sum(1, /*keepdim=*/true);

    const at::Tensor pooled = operators_->add_up(without_padding(rectified(x, Pooled)),
                                                 operators_->positions, inputs_.size());
    const at::Tensor hidden = rectified(pooled * kPoolingScale, HeadHidden);
    const Tensors outputs = at::linear(hidden, tensors_[HeadOut], tensors_[HeadOutBiases])
                                .to(at::kFloat)
                                .split_with_sizes({3, 1}, 1);
    Heads heads{
        {kPolicyHead, policy},
        {kWdlHead, at::addcmul(outputs[0], advantage, at::arange(1, -2, -1, advantage.options()))},
        {kMovesLeftHead, outputs[1].squeeze(1)}};
    if (sparse_.empty()) return heads;
    heads[kWdlHead] = heads[kWdlHead] + sparse_.at(kWdlHead);
    heads[kMovesLeftHead] = heads[kMovesLeftHead] + sparse_.at(kMovesLeftHead).relu();
    return heads;
  }

 private:
  // Its biases are the next tensor.
  at::Tensor dense(const at::Tensor& x, Tensor weights, bool rectifies = false) const {
    return operators_->dense(x, tensors_[weights], tensors_[weights + 1], rectifies);
  }
  at::Tensor rectified(const at::Tensor& x, Tensor weights) const {
    return dense(x, weights, true);
  }

  at::Tensor without_padding(const at::Tensor& of_tokens) const {
    return operators_->is_piece.defined() ? of_tokens * operators_->is_piece : of_tokens;
  }

  // `rows`, plus a number of the sparse network's for each, times a learned row.
  at::Tensor with_hint(const at::Tensor& rows, const at::Tensor& numbers, Tensor row) const {
    return at::addr(rows, numbers.detach().to(rows.scalar_type()), tensors_[row]);
  }

  at::Tensor move_units() const {
    at::Tensor units = operators_->gather(tensors_[MoveRows], inputs_.unpadded("rows"));
    if (sparse_.empty()) return units;
    return with_hint(units, moves_.unpadded(sparse_.at(kPolicyHead).softmax(1)).sqrt(), PriorRow);
  }

  at::Tensor embedded(const at::Tensor& units) const {
    const TokenOperators& tokens = *operators_;
    at::Tensor context = tokens.gather(tensors_[Facts], inputs_["context"], 0);
    if (!sparse_.empty()) {
      const at::Tensor chances = sparse_.at(kWdlHead).softmax(1);
      context = with_hint(context, chances.select(1, 0) - chances.select(1, 2), ValueRow);
    }
    const at::Tensor x = tokens.gather(tensors_[Facts], tokens.facts, 0)
                             .add_(tokens.gather(context, tokens.positions.unsqueeze(1)));
    // The moves that are not in use go to a spare row.
    const int64_t count = x.size(0);
    const at::Tensor movers = movers_.squeeze(1).masked_fill(moves_.is_used.logical_not(), count);
    const at::Tensor own_moves = tokens.add_up(units.relu(), movers, count + 1).narrow(0, 0, count);
    return x.add(tokens.product(own_moves, tensors_[OwnMoves]), kPoolingScale);
  }

  const Architecture& shape_;
  const Tensors& tensors_;
  const InputTensors& inputs_;
  InputTensors::MovePlaces moves_;
  std::unique_ptr<TokenOperators> operators_;
  at::Tensor links_, movers_;  // of each move, among the links and the tokens of the whole batch
  Heads sparse_;
};

FamilyModel::Forward forward_of(const Architecture& shape, [[maybe_unused]] at::Device device,
                                Operators operators) {
  using Make = std::function<std::unique_ptr<TokenOperators>(const InputTensors&)>;
  const Make padded = operators == Operators::ForAGpu ? gpu_operators : stock_operators;
  Make for_fp32 = padded;
#ifndef SHAHMAT_CORE_ONLY
  if (operators == Operators::ForTheCpu && device.is_cpu()) for_fp32 = fused_operators;
#endif
  return [=](const Tensors& tensors, const InputTensors& given, Pass /*pass*/) {
    const InputTensors inputs = with_records(given);
    const Make& make = tensors[Facts].scalar_type() == at::kFloat ? for_fp32 : padded;
    return ForwardPass(shape, tensors, inputs, make(inputs)).heads();
  };
}

size_t activations_of(const Architecture& shape) {
  constexpr size_t kWidthsAtOnce = 10;  // attention's biases among them
  constexpr size_t kRowsOfMoves = 64;
  // The sparse network's are in fp32, and the indices in 64 bits.
  const size_t sparse = shape["sparse_width"] > 0
                            ? 2 * (sparse::kInputRows + sparse::kOutputRows + kRowsOfMoves * 160)
                            : 0;
  return kMaxTokens * kWidthsAtOnce * shape["width"] +
         kRowsOfMoves * (6 * shape["move_units"] + 128) + 8 * kMaxTokens * kMaxTokens + sparse;
}

}  // namespace
}  // namespace pieces

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry declares it
const FamilyModel& pieces_model() {
  static const FamilyModel model{
      .family = &pieces_family(),
      .forward = pieces::forward_of,
      .gpu_operators = "our kernels",
      .gpu_encoder = &pieces::board_encoder(),
      .can_fuse = [](const Architecture& shape) { return pieces::fused_width(shape) > 0; },
      .fused_path = pieces::fused_uploader,
      .activations = pieces::activations_of};
  return model;
}

}  // namespace shahmat
