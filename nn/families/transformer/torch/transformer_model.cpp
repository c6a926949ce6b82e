#include <ATen/ATen.h>

#include "base/text.h"
#include "nn/attention/torch/attention_model.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/families/transformer/transformer_family.h"
#include "nn/torch/lc0_inputs.h"

namespace shahmat {
namespace {

using attention::kSquares;

at::Tensor embedded(const attention::NamedLayers& layers, const TransformerShape& shape,
                    const at::Tensor& planes, const at::Tensor& map) {
  const at::Tensor extra = shape.is_dense()
                               ? layers.dense("board", planes.narrow(2, 0, kPiecePlanes).flatten(1))
                                     .unflatten(1, {kSquares, -1})
                               : map.to(planes.scalar_type()).expand({planes.size(0), -1, -1});
  at::Tensor x = layers.dense("embedding", at::cat({planes, extra}, 2), shape.activation);
  if (shape.is_dense()) x = layers.norm("embedding", x, shape.encoder.epsilon);
  if (shape.has_gates) x = (x * layers["gates.factor"].mT()).add_(layers["gates.shift"].mT());
  return shape.is_dense() ? layers.ffn("embedding.ffn", shape.encoder, x) : x;
}

FamilyModel::Forward transformer_forward(const Architecture& given, at::Device device,
                                         Operators /*operators*/) {
  return [shape = TransformerShape(given), layout = tensor_layout(given),
          map = at::tensor(positional_map()).view({kSquares, kSquares}).to(device),
          places = attention::places_of_logits().to(device, at::kLong)](
             const Tensors& tensors, const InputTensors& inputs, Pass /*pass*/) {
    const attention::NamedLayers layers(layout, tensors);
    at::Tensor x =
        embedded(layers, shape, input_planes(inputs, tensors[0].scalar_type()).flatten(1, 2), map);
    for (int layer = 0; layer < shape.layers; ++layer)
      x = layers.encoder(concat("layer", layer), shape.encoder, x);
    const auto head = [&](const std::string& name) {
      const at::Tensor board = layers.dense(name + ".embedding", x, shape.activation).flatten(1);
      return layers.dense(name + ".out", layers.dense(name + ".hidden", board, shape.activation));
    };
    return Heads{{kPolicyHead, legal_logits(layers.policy(shape.policy, x), places, inputs)},
                 {kWdlHead, head("value")},
                 {kMovesLeftHead, head("moves_left").squeeze(1)}};
  };
}

// In a layer: the squares thrice, the attention's four, its biases, and the hidden units twice.
size_t transformer_activations(const Architecture& shape) {
  const attention::EncoderShape layer = TransformerShape(shape).encoder;
  return kSquares * (kInputPlanes + 3 * layer.width + 4 * layer.attention_width +
                     kSquares * layer.heads + 2 * layer.ffn_width);
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the registry declares it
const FamilyModel& transformer_model() {
  static const FamilyModel model{.family = &transformer_family(),
                                 .forward = transformer_forward,
                                 .activations = transformer_activations};
  return model;
}

}  // namespace shahmat
