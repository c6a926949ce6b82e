#include "nn/families/sparse/sparse_family.h"

#include <algorithm>

#include "nn/families/sparse/cpu/sparse_evaluator.h"

namespace shahmat {
namespace {

void encode_sparse(History history, std::span<const Move> moves, void* position, void* records) {
  sparse::Features features;
  sparse::extract_features(history.back(), moves, features);
  static_cast<SparseRows*>(position)->assign(features);
  std::ranges::copy(features.moves, static_cast<sparse::MoveFeatures*>(records));
}

const Encoder& sparse_encoder() {
  using Array = Encoder::Array;
  using sparse::MoveFeatures;
  static_assert(std::max({sparse::kInputRows, sparse::kOutputRows, sparse::kMoveClasses}) <
                INT16_MAX);
  static const Encoder encoder{
      .name = sparse::kFeatureSet,
      .position_bytes = sizeof(SparseRows),
      .move_bytes = sizeof(MoveFeatures),
      .arrays = {{"input_count", Array::OfPosition, Array::Int16,
                  offsetof(SparseRows, input_count)},
                 {"output_count", Array::OfPosition, Array::Int16,
                  offsetof(SparseRows, output_count)},
                 {"inputs", Array::OfPosition, Array::Int16, offsetof(SparseRows, inputs),
                  sparse::kMaxInputs},
                 {"outputs", Array::OfPosition, Array::Int16, offsetof(SparseRows, outputs),
                  sparse::kMaxOutputs},
                 {"origin", Array::OfMove, Array::Int16, offsetof(MoveFeatures, origin)},
                 {"classes", Array::OfMove, Array::Int16, offsetof(MoveFeatures, classes),
                  MoveFeatures().classes.size()}},
      .encode = encode_sparse,
      .clock_step = sparse::kClockStep};
  return encoder;
}

Layout sparse_layout(const Architecture& shape) {
  const int64_t width = shape["width"];
  return {{"input_rows", {sparse::kInputRows, width}, TensorSpec::Weight, 0, 0.02F},
          {"input_values", {sparse::kInputRows}, TensorSpec::Bias},
          {"output_rows", {sparse::kOutputRows, width}, TensorSpec::Weight, 0, 0.01F},
          {"head_biases", {sparse::kHeadRows}, TensorSpec::Bias},
          {"move_classes", {sparse::kScalarClasses}, TensorSpec::Scalar},
          {"move_rows", {sparse::kMoveClasses, sparse::kMoveUnits}, TensorSpec::Scalar, 0, 0.1F},
          {"move_outputs", {2, sparse::kMoveUnits}, TensorSpec::Bias, 0, 0.15F},
          {"choice_weight", {1}, TensorSpec::Bias, 0.1F}};
}

// The bias row starts every unit where its activation has a slope.
void raise_bias_row(Network& network) {
  std::fill_n(network.tensors[InputRows].begin(), network.shape["width"], 0.3F);
}

// The new units begin at random, and nothing reads them yet.
bool widen_parent(const Network& parent, Network& network) {
  if (parent.shape.family != network.shape.family) return false;
  const size_t old_width = parent.shape["width"], width = network.shape["width"];
  if (width <= old_width) return false;
  TensorValues fresh = random_network(network.shape, parent.id()).tensors;
  std::ranges::fill(fresh[OutputRows], 0);
  network.tensors = parent.tensors;
  for (const SparseTensor table : {InputRows, OutputRows}) {
    for (size_t row = 0; row < fresh[table].size() / width; ++row)
      std::copy_n(&parent.tensors[table][row * old_width], old_width, &fresh[table][row * width]);
    network.tensors[table] = std::move(fresh[table]);
  }
  return true;
}

}  // namespace

const Family& sparse_family() {
  static const Family family{
      .name = "sparse",
      .settings = {{"width", 128, 64, sparse::kMaxWidth, "hidden units, a multiple of 64", 64}},
      .encoders = {&sparse_encoder()},
      .layout = sparse_layout,
      .advice = {.adaptive = true, .slow = false},
      .gains_from_a_gpu = false,  // one core is faster than the way there and back
#ifndef SHAHMAT_CORE_ONLY
      .cpu_evaluators = [](const Network& network,
                           Precision) { return sparse_evaluators(network); },
#endif
      .adjust_first_weights = raise_bias_row,
      .build_on = widen_parent,
      .upgrade = upgrade_sparse};
  return family;
}

}  // namespace shahmat
