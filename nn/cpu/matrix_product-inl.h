//! Included once for each instruction set, by Highway's convention.
#if defined(SHAHMAT_NN_CPU_MATRIX_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAHMAT_NN_CPU_MATRIX_PRODUCT_INL_H
#undef SHAHMAT_NN_CPU_MATRIX_PRODUCT_INL_H
#else
#define SHAHMAT_NN_CPU_MATRIX_PRODUCT_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstring>

#include "nn/cpu/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {

using ShortLanes = hn::Repartition<int16_t, FloatLanes>;
constexpr size_t kVectorsPerPanel = kPanel / kLanes;

// The kinds of product differ only in these steps. A step takes one input in floats, and a pair of
// them in integers.
struct FloatProduct {
  using Sum = FloatVector;

  const PackedMatrix& matrix;
  Rows rows;

  size_t steps() const { return matrix.inputs; }
  static HWY_INLINE Sum zero() { return hn::Zero(FloatLanes()); }
  size_t outputs() const { return matrix.outputs; }
  HWY_INLINE auto weights(size_t panel, size_t lane, size_t step) const {
    return hn::Load(FloatLanes(), matrix.floats.data() + (panel * steps() + step) * kPanel + lane);
  }
  HWY_INLINE auto input(size_t row, size_t step) const {
    return hn::Set(FloatLanes(), rows.first[row * rows.stride + step]);
  }
  static HWY_INLINE Sum add(FloatVector a, FloatVector b, Sum sum) { return hn::MulAdd(a, b, sum); }
  static HWY_INLINE void write(Sum sum, size_t /*row*/, size_t /*output*/, float* to) {
    store(sum, to);
  }
};

// Of two matrices as they lie.
struct PlainProduct {
  using Sum = FloatVector;

  DenseKernels::Factor left;
  Rows right;
  size_t columns;
  bool adds;

  size_t steps() const { return right.count; }
  static HWY_INLINE Sum zero() { return hn::Zero(FloatLanes()); }
  size_t outputs() const { return columns; }
  HWY_INLINE auto weights(size_t panel, size_t lane, size_t step) const {
    return load(right.first + step * right.stride + panel * kPanel + lane);
  }
  HWY_INLINE auto input(size_t row, size_t step) const {
    return all(left.first[row * left.row_step + step * left.column_step]);
  }
  static HWY_INLINE Sum add(FloatVector a, FloatVector b, Sum sum) { return hn::MulAdd(a, b, sum); }
  HWY_INLINE void write(Sum sum, size_t /*row*/, size_t /*output*/, float* to) const {
    store(adds ? hn::Add(sum, load(to)) : sum, to);
  }
};

struct IntegerProduct {
  using Sum = hn::Vec<IntLanes>;

  const PackedMatrix& matrix;
  const DenseKernels::Scratch& rows;

  size_t steps() const { return matrix.inputs / 2; }
  static HWY_INLINE Sum zero() { return hn::Zero(IntLanes()); }
  size_t outputs() const { return matrix.outputs; }
  HWY_INLINE auto weights(size_t panel, size_t lane, size_t step) const {
    return hn::Load(ShortLanes(),
                    matrix.integers.data() + 2 * ((panel * steps() + step) * kPanel + lane));
  }
  HWY_INLINE auto input(size_t row, size_t step) const {
    int32_t pair = 0;
    std::memcpy(&pair, rows.integers.data() + row * matrix.inputs + 2 * step, sizeof(pair));
    return hn::BitCast(ShortLanes(), hn::Set(IntLanes(), pair));
  }
  static HWY_INLINE Sum add(hn::Vec<ShortLanes> a, hn::Vec<ShortLanes> b, Sum sum) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE2
    // One instruction with VNNI. On x86 the first sum takes everything.
    Sum unused = zero();
    return hn::ReorderWidenMulAccumulate(IntLanes(), a, b, sum, unused);
#else
    return hn::Add(sum, hn::WidenMulPairwiseAdd(IntLanes(), a, b));
#endif
  }
  HWY_INLINE void write(Sum sum, size_t row, size_t output, float* to) const {
    const auto scaled = hn::Mul(hn::ConvertTo(FloatLanes(), sum), all(rows.scales[row]));
    store(hn::Mul(scaled, load(matrix.scales.data() + output)), to);
  }
};

// A block of the result that stays in registers while all the inputs go by.
template <size_t RowCount, size_t Panels, typename Product>
HWY_INLINE void multiply_block(const Product& product, size_t row, size_t panel, float* out,
                               size_t out_stride) {
  constexpr size_t kVectors = Panels * kVectorsPerPanel;
  const size_t steps = product.steps();
  typename Product::Sum sums[RowCount * kVectors];
  HWY_UNROLL(16)
  for (auto& sum : sums) sum = Product::zero();
  HWY_UNROLL(2)
  for (size_t step = 0; step < steps; ++step) {
    HWY_UNROLL(16)
    for (size_t i = 0; i < RowCount * kVectors; ++i) {
      const size_t vector = i % kVectors;
      const auto weights = product.weights(panel + vector / kVectorsPerPanel,
                                           vector % kVectorsPerPanel * kLanes, step);
      sums[i] = Product::add(product.input(row + i / kVectors, step), weights, sums[i]);
    }
  }
  HWY_UNROLL(16)
  for (size_t i = 0; i < RowCount * kVectors; ++i) {
    const size_t at = row + i / kVectors;
    const size_t output = panel * kPanel + i % kVectors * kLanes;
    product.write(sums[i], at, output, out + at * out_stride + output);
  }
}

// The panels from `panel` on, as many at a time as fit, for the rows from `first` to `last`.
template <size_t RowCount, size_t Panels, typename Product>
HWY_INLINE void multiply_panels(const Product& product, size_t first, size_t last, size_t panel,
                                float* out, size_t out_stride) {
  for (; (panel + Panels) * kPanel <= product.outputs(); panel += Panels) {
    for (size_t row = first; row < last; row += RowCount)
      multiply_block<RowCount, Panels>(product, row, panel, out, out_stride);
  }
  if constexpr (Panels > 1)
    multiply_panels<RowCount, Panels / 2>(product, first, last, panel, out, out_stride);
}

template <typename Product>
HWY_INLINE void multiply_rows(const Product& product, size_t count, float* out, size_t out_stride) {
  const size_t in_fours = count / 4 * 4;
  multiply_panels<4, kVectorsPerPanel == 1 ? 4 : 1>(product, 0, in_fours, 0, out, out_stride);
  if (in_fours < count) multiply_panels<1, 4>(product, in_fours, count, 0, out, out_stride);
}

HWY_INLINE void quantise(Rows rows, size_t length, DenseKernels::Scratch& scratch) {
  const FloatLanes tag;
  if (scratch.integers.size() < rows.count * length) scratch.integers.resize(rows.count * length);
  if (scratch.scales.size() < rows.count) scratch.scales.resize(rows.count);
  for (size_t row = 0; row < rows.count; ++row) {
    const float* values = rows.first + row * rows.stride;
    auto squares = hn::Set(tag, 1e-20F);
    for (size_t i = 0; i < length; i += kLanes)
      squares = hn::MulAdd(hn::LoadU(tag, values + i), hn::LoadU(tag, values + i), squares);
    scratch.scales[row] = std::sqrt(hn::ReduceSum(tag, squares)) * (1 / kIntegerLength);
  }
  for (size_t row = 0; row < rows.count; ++row) {
    const float* values = rows.first + row * rows.stride;
    int16_t* integers = scratch.integers.data() + row * length;
    const auto factor = hn::Set(tag, 1 / scratch.scales[row]);
    const hn::Rebind<int16_t, FloatLanes> narrow;
    for (size_t i = 0; i < length; i += kLanes) {
      const auto rounded = hn::NearestInt(hn::Mul(hn::LoadU(tag, values + i), factor));
      hn::StoreU(hn::DemoteTo(narrow, rounded), narrow, integers + i);
    }
  }
}

inline void multiply(const PackedMatrix& matrix, Rows rows, float* out, size_t out_stride,
                     DenseKernels::Scratch& scratch) {
  if (matrix.integers.empty()) {
    multiply_rows(FloatProduct{matrix, rows}, rows.count, out, out_stride);
    return;
  }
  quantise(rows, matrix.inputs, scratch);
  multiply_rows(IntegerProduct{matrix, scratch}, rows.count, out, out_stride);
}

inline void product(DenseKernels::Factor left, Rows right, size_t columns, float* out,
                    size_t out_stride, bool adds) {
  multiply_rows(PlainProduct{left, right, columns, adds}, left.rows, out, out_stride);
}

}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
