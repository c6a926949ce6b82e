#include "nn/families/pieces/pieces_family.h"

#include <cmath>
#include <cstdlib>

#include "base/random.h"
#include "base/text.h"
#include "nn/families/pieces/cpu/pieces_evaluator.h"

namespace shahmat {
namespace pieces {
namespace {

Architecture sparse_shape(const Architecture& shape) {
  return Architecture(sparse_family(), {{"width", shape["sparse_width"]}});
}

// A gain of 1 keeps the size of what goes through it.
TensorSpec matrix(std::string name, int64_t outputs, int64_t inputs, float gain = 1) {
  return {std::move(name),
          {outputs, inputs},
          TensorSpec::Hidden,
          0,
          gain / std::sqrt(static_cast<float>(inputs))};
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
                matrix("own_moves", width, units),
                matrix("links", kRoles * units, width, 0.2F),
                {"queries", {2 * units, width}},
                {"queries.bias", {2 * units}, TensorSpec::Bias},
                matrix("pooled", units, width),
                {"pooled.bias", {units}, TensorSpec::Bias},
                matrix("head.hidden", 2 * units, units),
                {"head.hidden.bias", {2 * units}, TensorSpec::Bias},
                {"head.out", {sparse::kHeadRows, 2 * units}},
                {"head.out.bias", {sparse::kHeadRows}, TensorSpec::Bias}};
  for (int layer = 0; layer < shape["layers"]; ++layer) {
    const std::string name = concat("layer", layer, '.');
    if (shape["body"] >= 2) {  // TRIAL
      const int64_t w = shape["body"] == 2 ? width : width / 2;
      auto conv = [&](std::string n, int64_t o, int64_t i, int64_t k, float g) {
        return TensorSpec{
            name + n, {o, i, k, k}, TensorSpec::Hidden, 0, g / std::sqrt(float(i * k * k))};
      };
      if (shape["body"] == 2)
        layout.insert(layout.end(), {conv("c1", w, w, 3, 1.4F),
                                     conv("c2", w, w, 3, 0.3F),
                                     matrix(name + "g", w, w),
                                     {name + "b1", {w}, TensorSpec::Bias},
                                     {name + "x", {1}, TensorSpec::Fixed},
                                     {name + "y", {1}, TensorSpec::Fixed}});
      else
        layout.insert(layout.end(), {conv("in", w, width, 1, 1), conv("c1", w, w, 3, 1.4F),
                                     conv("c2", w, w, 3, 0.7F), conv("c3", w, w, 3, 1.4F),
                                     conv("c4", w, w, 3, 0.7F), conv("out", width, w, 1, 0.3F)});
      continue;
    }
    layout.insert(layout.end(), {{name + "relations",
                                  {kRelations, width / int64_t{kHeadSize}},
                                  TensorSpec::Scalar,
                                  0,
                                  0.01F},
                                 matrix(name + "qkv", 3 * width, width, 0.7F),
                                 matrix(name + "merge", width, width, 0.3F),
                                 matrix(name + "up", inner, width),
                                 {name + "up.bias", {inner}, TensorSpec::Bias},
                                 matrix(name + "down", width, inner, 0.2F)});
  }
  if (shape["sparse_width"] > 0) {
    for (TensorSpec spec : tensor_layout(sparse_shape(shape))) {
      spec.name = "sparse." + spec.name;
      if (shape["learns"] == 0) spec.role = TensorSpec::Fixed;  // TRIAL
      spec.keeps_fp32 = true;
      layout.push_back(std::move(spec));
    }
  }
  // TRIAL
  if (shape["pool"] == 0) layout[OwnMoves].role = TensorSpec::Fixed;
  if (shape["body"] > 0)
    layout.insert(layout.end(), {{"squares", {128, width}, TensorSpec::Scalar, 0, 0.15F},
                                 matrix("destinations", units, width, 0.2F)});
  if (shape["aux"] == 1) layout.push_back({"reply", {64, width}, TensorSpec::Weight, 0, 0.01F});
  if (shape["aux"] == 2) layout.push_back({"later", {3, 2 * units}, TensorSpec::Weight, 0, 0.01F});
  return layout;
}

// Of four heads, one starts by looking at what a piece attacks, one at what attacks it, and one
// at what is near. They would be slow to find that, among so many relations.
void aim_heads(Network& network) {
  if (network.shape["sparse_width"] > 0)
    std::fill_n(network.tensor("sparse.input_rows").begin(), network.shape["sparse_width"],
                0.3F);  // TRIAL
  if (network.shape["body"] >= 2) return;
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

void wake_outputs(Network& network) {
  Random random(network.id());
  for (const Tensor tensor : {Queries, HeadOut}) {
    for (float& value : network.tensors[tensor]) value += 0.2F * (random.uniform() - 0.5F);
  }
}

bool build_on_sparse(const Network& parent, Network& network) {
  if (parent.shape.family != &sparse_family()) return false;
  network.shape.settings["sparse_width"] = parent.shape["width"];
  network.tensors = random_network(network.shape, parent.id()).tensors;
  std::ranges::copy(parent.tensors,
                    network.tensors.begin() + first_of_layer(network.shape["layers"]));
  if (const char* g = getenv("TRIAL_ROWS")) {  // TRIAL
    const size_t from = parent.shape["width"], to = network.shape["width"];
    Random random(1);
    std::vector<float> mix(from * to);
    for (float& m : mix) m = (random.uniform() - 0.5F) * 3.46F / std::sqrt(float(from));
    for (size_t r = 0; r < sparse::kInputRows; ++r)
      for (size_t c = 0; c < to; ++c) {
        float s = 0;
        for (size_t k = 0; k < from; ++k)
          s += mix[c * from + k] * parent.tensors[InputRows][r * from + k];
        network.tensors[Facts][r * to + c] =
            0.3F * network.tensors[Facts][r * to + c] + atof(g) * s;
      }
  }
  return true;
}

std::string describe_pieces(const Architecture& shape) {
  return concat(
      "pieces ", shape["layers"], "x", shape["width"], " (", shape["move_units"], " move units",
      shape["sparse_width"] > 0 ? concat(", on sparse ", shape["sparse_width"]) : "", ")");
}

}  // namespace

std::optional<Network> sparse_part(const Network& network) {
  if (network.shape["sparse_width"] == 0) return std::nullopt;
  const auto first = network.tensors.begin() + first_of_layer(network.shape["layers"]);
  return Network{sparse_shape(network.shape), {first, first + ChoiceWeight + 1}};
}

}  // namespace pieces

const Family& pieces_family() {
  static const Family family{
      .name = "pieces",
      .settings = {{"width", 128, 16, 1024, "channels of a piece, a multiple of 16", 16},
                   {"layers", 4, 1, 64, "layers of attention"},
                   {"move_units", 32, 16, 256, "hidden units of a move, a multiple of 16", 16},
                   {"sparse_width", 0, 0, sparse::kMaxWidth,
                    "of the sparse network that it corrects, which --init or a warm start gives "
                    "it; 0 for none",
                    64},
                   {"body", 0, 0, 3, "TRIAL"},
                   {"pool", 1, 0, 1, "TRIAL"},
                   {"learns", 0, 0, 1, "TRIAL"},
                   {"aux", 0, 0, 2, "TRIAL"}},
      .encoders = {&pieces::encoder()},
      .layout = pieces::layout_of,
      .advice = {.adaptive = true, .slow = true},
#ifndef SHAHMAT_CORE_ONLY
      .cpu_evaluators = pieces_evaluators,
      .cpu_has_fp32 = true,
#endif
      .describe = pieces::describe_pieces,
      .adjust_first_weights = pieces::aim_heads,
      .adjust_probe = pieces::wake_outputs,
      .build_on = pieces::build_on_sparse};
  return family;
}

}  // namespace shahmat
