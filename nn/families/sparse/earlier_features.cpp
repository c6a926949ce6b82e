// Sparse networks that were stored with an earlier set of features.

#include <algorithm>

#include "nn/families/sparse/inputs/sparse_features.h"
#include "nn/families/sparse/sparse_family.h"

namespace shahmat {
namespace {

using sparse::FeatureSet;

constexpr auto kEarlierSets =
    std::span(sparse::kFeatureSets).first(sparse::kFeatureSets.size() - 1);

// The tensors that have a row for each row of a list of tables.
constexpr std::array<std::pair<size_t, sparse::TableList FeatureSet::*>, 5> kTabulated{
    {{InputRows, &FeatureSet::inputs},
     {InputValues, &FeatureSet::inputs},
     {OutputRows, &FeatureSet::outputs},
     {MoveClasses, &FeatureSet::scalar_classes},
     {MoveRows, &FeatureSet::layer_classes}}};

Layout earlier_layout(const FeatureSet& set, const Architecture& shape) {
  Layout layout = tensor_layout(shape);
  for (const auto& [tensor, list] : kTabulated) layout[tensor].dims[0] = (set.*list).rows();
  if (set.layer_classes.rows() == 0) layout.resize(MoveRows);
  return layout;
}

void widen(Network& network, const FeatureSet& stored, TensorContent content) {
  const Layout layout = tensor_layout(network.shape);
  network.tensors.resize(layout.size());
  for (const auto& [tensor, list] : kTabulated) {
    network.tensors[tensor] =
        sparse::rearranged(network.tensors[tensor], layout[tensor].size() / layout[tensor].dims[0],
                           stored.*list, sparse::kFeatureSets.back().*list);
  }
  for (size_t i = 0; i < layout.size(); ++i) network.tensors[i].resize(layout[i].size());

  if (sparse::kHasLaterHeads && !stored.outputs.find(sparse::kLaterHeads).is_listed()) {
    const size_t width = network.shape["width"];
    float* rows = network.tensors[OutputRows].data();
    for (int row = 0; row < sparse::kLaterHeads.rows(); row += sparse::kHeadRows)
      std::copy_n(rows, sparse::kHeadRows * width, rows + (sparse::kPhaseRows + row) * width);
  }
  // With zeros on both sides of the move layer's units, neither side would get a gradient.
  if (stored.layer_classes.rows() == 0 && content == TensorContent::Weights)
    network.tensors[MoveRows] =
        random_network(Architecture(sparse_family(), {{"width", 64}}), 1).tensors[MoveRows];
}

}  // namespace

bool upgrade_sparse(std::string_view inputs, const Family::StoredTensors& stored,
                    TensorContent content, Network& network) {
  const auto set = std::ranges::find(kEarlierSets, inputs, &FeatureSet::name);
  if (set == kEarlierSets.end()) return false;
  network.tensors = stored(earlier_layout(*set, network.shape));
  widen(network, *set, content);
  return true;
}

}  // namespace shahmat
