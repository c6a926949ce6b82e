#include "nn/file/earlier_features.h"

#include <algorithm>

#include "nn/families/sparse/inputs/sparse_features.h"

namespace shahmat {
namespace {

constexpr std::string_view kWithoutMoveLayer = "attacks-2";
// It also had no structure rows, and one set of heads.
constexpr std::string_view kWithoutStructure = "attacks-1";

}  // namespace

bool is_earlier_feature_set(std::string_view features) {
  return features == kWithoutMoveLayer || features == kWithoutStructure;
}

std::vector<TensorSpec> earlier_layout(std::string_view features, const NetworkShape& shape) {
  std::vector<TensorSpec> layout = tensor_layout(shape);
  layout.resize(MoveRows);
  layout[OutputRows].dims[0] = sparse::kContextRows;
  if (features == kWithoutStructure) {
    layout[InputRows].dims[0] = layout[InputValues].dims[0] = sparse::kStructureRows;
    layout[OutputRows].dims[0] = sparse::kPhaseRows;
  }
  return layout;
}

void widen(Network& network, TensorContent content) {
  const size_t width = network.shape.width;
  const size_t stored_outputs = network.tensors[OutputRows].size() / width;
  const std::vector<TensorSpec> layout = tensor_layout(network.shape);
  network.tensors.resize(layout.size());
  for (size_t i = 0; i < layout.size(); ++i) network.tensors[i].resize(layout[i].size());

  std::vector<float>& outputs = network.tensors[OutputRows];
  for (size_t row = stored_outputs; row < sparse::kContextRows; row += sparse::kHeadRows)
    std::copy_n(outputs.data(), sparse::kHeadRows * width, &outputs[row * width]);
  // With zeros on both sides of the move layer's units, neither side would get a gradient.
  if (content == TensorContent::Weights)
    network.tensors[MoveRows] = random_network({Family::Sparse, 64}, 1).tensors[MoveRows];
}

}  // namespace shahmat
