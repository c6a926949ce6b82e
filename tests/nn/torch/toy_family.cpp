// All that a family must have, and none of what is optional. The other tests find it by the
// registry.
#include <ATen/ATen.h>

#include "nn/models/model.h"

namespace shahmat {
namespace {

// Each square's content, and each move's two squares, from the mover's side.
void encode_toy(History history, std::span<const Move> moves, void* squares, void* ends) {
  const Position& position = history.back();
  const int flip = position.mover() == White ? 0 : 56;
  auto* contents = static_cast<uint8_t*>(squares);
  std::fill_n(contents, 64, 0);
  for (const Color color : {White, Black}) {
    for (int type = Pawn; type <= King; ++type) {
      for (const Square square : Squares{position.pieces(color, static_cast<PieceType>(type))})
        contents[square ^ flip] = 1 + type + (color == position.mover() ? 0 : 6);
    }
  }
  auto* end = static_cast<uint8_t*>(ends);
  for (const Move move : moves) {
    *end++ = move.from() ^ flip;
    *end++ = 64 + (move.to() ^ flip);
  }
}

Layout toy_layout(const Architecture& shape) {
  const int64_t units = shape["units"];
  return {{"contents", {units, 64 * 13}, TensorSpec::Hidden, 0, 0.05F},
          {"ends", {128, units}, TensorSpec::Weight, 0, 0.1F},
          {"values", {4, units}, TensorSpec::Weight, 0, 0.1F},
          {"biases", {4}, TensorSpec::Bias}};
}

Heads toy_forward(const Tensors& tensors, const InputTensors& inputs, Pass /*pass*/) {
  const at::Tensor contents =
      inputs["squares"].unsqueeze(2).eq(at::arange(13, inputs.positions.options()));
  const at::Tensor units =
      at::linear(contents.flatten(1).to(tensors[0].scalar_type()), tensors[0]).relu();
  const at::Tensor ends = inputs["ends"].to(at::kLong);
  const at::Tensor policy =
      at::linear(units, tensors[1]).gather(1, ends.flatten(1)).view_as(ends).sum(2);
  const at::Tensor values = at::linear(units, tensors[2], tensors[3]);
  return {{kPolicyHead, policy.masked_fill(inputs.is_padding(), kNoMoveLogit)},
          {kWdlHead, values.slice(1, 0, 3)},
          {kMovesLeftHead, values.select(1, 3)}};
}

const Encoder kToyEncoder{
    .name = "toy-squares",
    .position_bytes = 64,
    .move_bytes = 2,
    .arrays = {{"squares", Encoder::Array::OfPosition, Encoder::Array::Uint8, 0, 64},
               {"ends", Encoder::Array::OfMove, Encoder::Array::Uint8, 0, 2}},
    .encode = encode_toy};
const Family kToyFamily{.name = "toy",
                        .settings = {{"units", 16, 1, 256, "of its one hidden layer"}},
                        .encoders = {&kToyEncoder},
                        .layout = toy_layout};
const FamilyModel kToyModel{&kToyFamily, [](auto&&...) { return toy_forward; }};

const bool kToyIsRegistered = register_family(kToyModel);

}  // namespace
}  // namespace shahmat
