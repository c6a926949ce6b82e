#include "nn/families/pieces/pieces_family.h"

#include <cstdlib>

#include "base/text.h"
#include "nn/families/pieces/cpu/pieces_evaluator.h"

namespace shahmat {
namespace pieces {
namespace {

std::optional<Architecture> sparse_shape(const Architecture& shape) {
  if (shape["sparse_width"] == 0) return std::nullopt;
  return Architecture(sparse_family(), {{"width", shape["sparse_width"]}});
}

Layout layout_of(const Architecture& shape) {
  const int64_t width = shape["width"];
  const int64_t units = shape["move_units"];
  const int64_t inner = int64_t{kExpansion} * width;
  const TensorSpec::Role hint = shape["sparse_width"] > 0 ? TensorSpec::Scalar : TensorSpec::Fixed;
  // The queries and the last layer start at zero, so that nothing is corrected at first.
  Layout layout{{"facts", {sparse::kInputRows, width}, TensorSpec::Scalar, 0, 0.1F},
                {"value_row", {width}, hint, 0, 0.3F},
                {"move_rows", {kMoveRows, units}, TensorSpec::Scalar, 0, 0.15F},
                {"prior_row", {units}, hint, 0, 1},
                TensorSpec::matrix("own_moves", width, units),
                TensorSpec::matrix("links", kRoles * units, width, 0.2F),
                {"queries", {2 * units, width}},
                {"queries.bias", {2 * units}, TensorSpec::Bias},
                TensorSpec::matrix("pooled", units, width),
                {"pooled.bias", {units}, TensorSpec::Bias},
                TensorSpec::matrix("head.hidden", 2 * units, units),
                {"head.hidden.bias", {2 * units}, TensorSpec::Bias},
                {"head.out", {sparse::kHeadRows, 2 * units}},
                {"head.out.bias", {sparse::kHeadRows}, TensorSpec::Bias}};
  for (int layer = 0; layer < shape["layers"]; ++layer) {
    const std::string name = concat("layer", layer, '.');
    layout.insert(layout.end(), {{name + "relations",
                                  {kRelations, width / int64_t{kHeadSize}},
                                  TensorSpec::Scalar,
                                  0,
                                  0.01F},
                                 TensorSpec::matrix(name + "qkv", 3 * width, width, 0.7F),
                                 TensorSpec::matrix(name + "merge", width, width, 0.3F),
                                 TensorSpec::matrix(name + "up", inner, width),
                                 {name + "up.bias", {inner}, TensorSpec::Bias},
                                 TensorSpec::matrix(name + "down", width, inner, 0.2F)});
  }
  if (const auto base = sparse_shape(shape)) {
    // Until it is given one, zeros, which say nothing.
    for (const TensorSpec& spec : tensor_layout(*base))
      layout.push_back(
          {"sparse." + spec.name, spec.dims, TensorSpec::Fixed, 0, 0, /*keeps_fp32=*/true});
  }
  return layout;
}

// Of four heads, one starts by looking at what a piece attacks, one at what attacks it, and one
// at what is near. They would be slow to find that, among so many relations.
void aim_heads(Network& network) {
  const size_t heads = network.shape["width"] / kHeadSize;
  for (int layer = 0; layer < network.shape["layers"]; ++layer) {
    std::vector<float>& biases = network.tensors[first_of_layer(layer) + Relations];
    for (size_t i = 0; i < biases.size(); ++i) {
      const int relation = static_cast<int>(i / heads);
      const int distance =
          std::max(std::abs(relation / 8 / 15 - 7), std::abs(relation / 8 % 15 - 7));
      const std::array<int, 4> aims{(relation & kAttacksIt) != 0 ? 3 : 0,
                                    (relation & kIsAttackedByIt) != 0 ? 3 : 0, 3 - distance, 0};
      biases[i] += static_cast<float>(aims[(i % heads + layer * heads) % 4]);
    }
  }
}

void wake_zeros(Network& network) {
  Random random(network.id());
  const Layout layout = tensor_layout(network.shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    if (layout[i].dims.size() == 1 || layout[i].initial_deviation > 0) continue;
    for (float& value : network.tensors[i]) value += 0.2F * (random.uniform() - 0.5F);
  }
}

bool build_on_sparse(const Network& parent, Network& network) {
  if (parent.shape.family != &sparse_family()) return false;
  network.shape.settings["sparse_width"] = parent.shape["width"];
  network.tensors = random_network(network.shape, parent.id()).tensors;
  std::ranges::copy(parent.tensors,
                    network.tensors.begin() + first_of_layer(network.shape["layers"]));
  return true;
}

std::string describe_pieces(const Architecture& shape) {
  return concat(
      "pieces ", shape["layers"], "x", shape["width"], " (", shape["move_units"], " move units",
      shape["sparse_width"] > 0 ? concat(", on sparse ", shape["sparse_width"]) : "", ")");
}

}  // namespace

std::optional<Network> sparse_part(const Network& network) {
  const auto shape = sparse_shape(network.shape);
  if (!shape) return std::nullopt;
  return Network{
      *shape,
      {network.tensors.begin() + first_of_layer(network.shape["layers"]), network.tensors.end()}};
}

}  // namespace pieces

const Family& pieces_family() {
  static const Family family{
      .name = "pieces",
      .settings = {{"width", 128, 16, 1024, "channels of a piece, a multiple of 16", 16},
                   {"layers", 4, 1, 64, "layers of attention"},
                   {"move_units", 32, 16, 256, "hidden units of a move, a multiple of 16", 16},
                   {"sparse_width", 0, 0, sparse::kMaxWidth,
                    "of the sparse network that it corrects, which --init or the ladder gives "
                    "it; 0 for none",
                    64}},
      .encoders = {&pieces::encoder()},
      .layout = pieces::layout_of,
      .advice = {.adaptive = true, .slow = true, .exploration_factor = 0.7F},
#ifndef SHAHMAT_CORE_ONLY
      .cpu_evaluators = pieces_evaluators,
#endif
      .describe = pieces::describe_pieces,
      .adjust_first_weights = pieces::aim_heads,
      .adjust_probe = pieces::wake_zeros,
      .base_of = pieces::sparse_shape,
      .build_on = pieces::build_on_sparse};
  return family;
}

}  // namespace shahmat
