// The sparse network for a GPU. The batch's records go there as they are, in 16 bits, and are
// unpacked there. Every backward pass is a product or an atomic addition, so nothing is sorted and
// nothing waits for the device.
#include <ATen/ATen.h>

#include "nn/families/sparse/torch/row_sums.h"
#include "nn/families/sparse/torch/sparse_model.h"

namespace shahmat {
namespace {

at::Tensor picked(const at::Tensor& values, const at::Tensor& places) {
  return values.flatten().index_select(0, places.flatten()).view(places.sizes());
}

}  // namespace

Heads sparse_forward_packed(const Tensors& tensors, const InputTensors& inputs, Pass /*pass*/) {
  const int64_t size = inputs.size();
  // With so few input rows, a dense product is a small task for a GPU.
  const at::Tensor used =
      tensors[InputRows]
          .new_zeros({size, sparse::kInputRows})
          .scatter_add_(1, inputs["inputs"].to(at::kLong), is_input(inputs).to(at::kFloat));
  const at::Tensor hidden = used.mm(tensors[InputRows]).clamp(0, 1).square();
  const at::Tensor dots = at::linear(hidden, tensors[OutputRows]);

  const at::Tensor outputs = inputs["outputs"].to(at::kLong);
  const at::Tensor classes = inputs.unpadded("classes");
  const InputTensors::MovePlaces places = inputs.move_places();
  const at::Tensor& owners = places.positions;
  const at::Tensor ends = inputs.move_starts.slice(0, 1).to(at::kLong);
  const at::Tensor moves = at::arange(classes.size(0), ends.options());
  const at::Tensor origins = inputs.unpadded("origin").squeeze(1).to(at::kLong);
  const at::Tensor destinations =
      (inputs["output_count"].squeeze(1) - ends).take(owners).add_(moves).mul_(places.is_used);
  const at::Tensor rows =
      outputs.take(at::stack({origins, destinations}).add_(owners, sparse::kMaxOutputs));

  const at::Tensor units = (sum_rows(tensors[MoveRows], classes) +
                            sum_rows(dots.slice(1, sparse::kContextRows), owners.unsqueeze(1)))
                               .relu();
  const auto from_units = at::linear(units, tensors[MoveOutputs]).unbind(1);
  const at::Tensor logits =
      picked(dots, rows.add(owners, sparse::kOutputRows)).sum(0) + from_units[0] +
      sum_rows(tensors[MoveClasses].unsqueeze(1), classes.slice(1, 0, sparse::kScalarsPerMove))
          .squeeze(1);

  return sparse_outputs(tensors, places.padded(logits, kNoMoveLogit),
                        dots.gather(1, outputs.slice(1, 0, sparse::kHeadRows)),
                        used.mv(tensors[InputValues]).unsqueeze(1),
                        places.padded(from_units[1], 0));
}

}  // namespace shahmat
