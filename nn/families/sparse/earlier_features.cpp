#include "nn/families/sparse/earlier_features.h"

#include <algorithm>

#include "base/error.h"
#include "nn/families/sparse/inputs/sparse_features.h"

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

// A network in memory does not name its set, but the sizes of its tensors tell.
const FeatureSet& feature_set_of(const Network& network) {
  const auto fits = [&](const FeatureSet& set) {
    return std::ranges::equal(earlier_layout(set.name, network.shape), network.tensors, {},
                              &TensorSpec::size, &std::vector<float>::size);
  };
  if (std::ranges::count_if(kEarlierSets, fits) != 1)
    throw Error("the network's sizes are not those of exactly one earlier set of features");
  return *std::ranges::find_if(kEarlierSets, fits);
}

}  // namespace

bool is_earlier_feature_set(std::string_view features) {
  return std::ranges::count(kEarlierSets, features, &FeatureSet::name) > 0;
}

std::vector<TensorSpec> earlier_layout(std::string_view features, const Architecture& shape) {
  const FeatureSet& set = *std::ranges::find(kEarlierSets, features, &FeatureSet::name);
  std::vector<TensorSpec> layout = tensor_layout(shape);
  for (const auto& [tensor, list] : kTabulated) layout[tensor].dims[0] = (set.*list).rows();
  if (set.layer_classes.rows() == 0) layout.resize(MoveRows);
  return layout;
}

void widen(Network& network, TensorContent content) {
  const FeatureSet& stored = feature_set_of(network);
  const std::vector<TensorSpec> layout = tensor_layout(network.shape);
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

}  // namespace shahmat
