#include "nn/families/sparse/cpu/row_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/families/sparse/cpu/row_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "nn/cpu/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {
namespace {

using Rows = RowKernels::Rows;
using Floats = Tile<float, 64>;

void sum_rows(const float* table, size_t width, Rows rows, float* sum) {
  for (size_t at = 0; at < width; at += Floats::kLanes) {
    Floats total = Floats::zero();
    for (const size_t row : rows) total.add(table + row * width + at);
    total.store(sum + at);
  }
}

void add_to_rows(float* table, size_t width, Rows rows, const float* vector) {
  for (size_t at = 0; at < width; at += Floats::kLanes) {
    const Floats part = Floats::load(vector + at);
    for (const size_t row : rows) part.add_scaled_to(table + row * width + at, 1);
  }
}

void dot_rows(const float* table, size_t width, Rows rows, const float* vector, float* dots) {
  const Floats::Tag tag;
  for (const size_t row : rows) {
    auto even = hn::Zero(tag);
    auto odd = hn::Zero(tag);
    const float* values = table + row * width;
    for (size_t at = 0; at < width; at += Floats::kLanes) {
      for (size_t i = at; i < at + Floats::kLanes; i += 2 * Floats::kStep) {
        even = hn::MulAdd(hn::LoadU(tag, values + i), hn::LoadU(tag, vector + i), even);
        odd = hn::MulAdd(hn::LoadU(tag, values + i + Floats::kStep),
                         hn::LoadU(tag, vector + i + Floats::kStep), odd);
      }
    }
    *dots++ = hn::ReduceSum(tag, hn::Add(even, odd));
  }
}

void mix_rows(const float* table, size_t width, Rows rows, const float* factors, float* sum) {
  for (size_t at = 0; at < width; at += Floats::kLanes) {
    Floats total = Floats::zero();
    for (size_t i = 0; i < rows.size(); ++i)
      total.add_scaled(table + rows[i] * width + at, factors[i]);
    total.store(sum + at);
  }
}

void spread_to_rows(float* table, size_t width, Rows rows, const float* factors,
                    const float* vector) {
  for (size_t at = 0; at < width; at += Floats::kLanes) {
    const Floats part = Floats::load(vector + at);
    for (size_t i = 0; i < rows.size(); ++i)
      part.add_scaled_to(table + rows[i] * width + at, factors[i]);
  }
}

using Units = Tile<float, sparse::kMoveUnits>;

HWY_INLINE Units units_of(const RowKernels::MoveLayer& layer, const sparse::MoveFeatures& move) {
  Units units = Units::load(layer.context);
  for (const size_t row : move.classes) units.add(layer.rows + row * Units::kLanes);
  units.rectify();
  return units;
}

void move_layer(const RowKernels::MoveLayer& layer, float* logits, float* worths) {
  const Units::Tag tag;
  const Units to_logit = Units::load(layer.outputs);
  const Units to_worth = Units::load(layer.outputs + Units::kLanes);
  for (const sparse::MoveFeatures& move : layer.moves) {
    const Units units = units_of(layer, move);
    auto logit = hn::Zero(tag);
    auto worth = hn::Zero(tag);
    for (size_t i = 0; i < Units::kVectors; ++i) {
      logit = hn::MulAdd(units.vectors[i], to_logit.vectors[i], logit);
      worth = hn::MulAdd(units.vectors[i], to_worth.vectors[i], worth);
    }
    *logits++ = hn::ReduceSum(tag, logit);
    *worths++ = hn::ReduceSum(tag, worth);
  }
}

// The units are computed again, which costs less than keeping a batch's.
void move_layer_gradients(const RowKernels::MoveLayer& layer, const float* d_logits,
                          const float* d_worths, const RowKernels::MoveLayerGradients& gradients) {
  const Units::Tag tag;
  Units d_context = Units::zero();
  for (size_t m = 0; m < layer.moves.size(); ++m) {
    const Units units = units_of(layer, layer.moves[m]);
    units.add_scaled_to(gradients.outputs, d_logits[m]);
    units.add_scaled_to(gradients.outputs + Units::kLanes, d_worths[m]);
    Units d_sums = Units::zero();
    d_sums.add_scaled(layer.outputs, d_logits[m]);
    d_sums.add_scaled(layer.outputs + Units::kLanes, d_worths[m]);
    for (size_t i = 0; i < Units::kVectors; ++i) {
      d_sums.vectors[i] =
          hn::IfThenElseZero(hn::Gt(units.vectors[i], hn::Zero(tag)), d_sums.vectors[i]);
      d_context.vectors[i] = hn::Add(d_context.vectors[i], d_sums.vectors[i]);
    }
    for (const size_t row : layer.moves[m].classes)
      d_sums.add_scaled_to(gradients.rows + row * Units::kLanes, 1);
  }
  d_context.store(gradients.context);
}

[[maybe_unused]] RowKernels row_kernels() {
  return {sum_rows,   add_to_rows,         dot_rows, mix_rows, spread_to_rows,
          move_layer, move_layer_gradients};
}

}  // namespace
}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shahmat {

HWY_EXPORT(row_kernels);

RowKernels simd_row_kernels() { return HWY_DYNAMIC_DISPATCH(row_kernels)(); }

}  // namespace shahmat
#endif
