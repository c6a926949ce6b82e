#include "nn/cpu/dense_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/dense_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "nn/cpu/matrix_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {
namespace {

HWY_INLINE FloatVector selu(FloatVector x) {
  const auto below = hn::Mul(hn::Sub(bounded_exp(x), all(1)), all(1.67326324F));
  return hn::Mul(hn::IfThenElse(hn::Gt(x, all(0)), x, below), all(1.05070098F));
}

void activate(Activation kind, const float* biases, size_t width, size_t rows, float* values) {
  const auto apply = [&](const auto& function) HWY_ATTR {
    for (float* row = values; row < values + rows * width; row += width) {
      for (size_t i = 0; i < width; i += kLanes) {
        const auto x = load(row + i);
        store(function(biases != nullptr ? hn::Add(x, load(biases + i)) : x), row + i);
      }
    }
  };
  switch (kind) {
    case Activation::Relu: apply([](auto x) HWY_ATTR { return at_least(x, 0); }); break;
    case Activation::Mish: apply([](auto x) HWY_ATTR { return mish(x); }); break;
    case Activation::Swish: apply([](auto x) HWY_ATTR { return hn::Mul(x, logistic(x)); }); break;
    case Activation::SquaredRelu:
      apply([](auto x) HWY_ATTR { return hn::Mul(x, at_least(x, 0)); });
      break;
    case Activation::Selu: apply([](auto x) HWY_ATTR { return selu(x); }); break;
    case Activation::Identity: apply([](auto x) HWY_ATTR { return x; }); break;
    case Activation::Tanh:
      apply([](auto x) HWY_ATTR { return hn::MulSub(logistic(hn::Add(x, x)), all(2), all(1)); });
      break;
    case Activation::Logistic: apply([](auto x) HWY_ATTR { return logistic(x); }); break;
  }
}

void normalise(const DenseKernels::Norm& norm, Rows rows, float* out, float* scales) {
  const FloatLanes tag;
  const size_t room = in_whole_panels(norm.width);
  const auto share = all(1 / static_cast<float>(norm.width));
  for (size_t row = 0; row < rows.count; ++row, out += room) {
    const float* values = rows.first + row * rows.stride;
    const auto centred = [&](size_t i, FloatVector mean) HWY_ATTR {
      const auto x = hn::Sub(load(values + i), mean);
      return i + kLanes <= norm.width ? x : hn::IfThenElseZero(lanes_before(norm.width, i), x);
    };
    auto sum = all(0);
    for (size_t i = 0; i < room; i += kLanes) sum = hn::Add(sum, centred(i, all(0)));
    const auto mean = hn::Mul(hn::SumOfLanes(tag, sum), share);
    auto squares = all(0);
    for (size_t i = 0; i < room; i += kLanes)
      squares = hn::MulAdd(centred(i, mean), centred(i, mean), squares);
    const float variance = hn::ReduceSum(tag, squares) * hn::GetLane(share);
    // An overflow must show, and not turn the row into zeros.
    const float scale = 1 / std::sqrt(variance + norm.epsilon) + 0 * variance;
    if (scales != nullptr) scales[row] = scale;
    for (size_t i = 0; i < room; i += kLanes) {
      const auto x = hn::Mul(centred(i, mean), all(scale));
      store(norm.gains != nullptr ? hn::MulAdd(x, load(norm.gains + i), load(norm.shifts + i)) : x,
            out + i);
    }
  }
}

// A pass for each step, so that the rows' long chains of dependent operations overlap.
void softmax(float* values, size_t length, size_t rows) {
  const FloatLanes tag;
  const size_t room = in_whole_panels(length);
  const float* end = values + rows * room;
  const auto lowest = all(-1e30F);
  for (float* row = values; row < end; row += room) {
    auto highest = lowest;
    for (size_t i = 0; i < room; i += kLanes)
      highest = hn::Max(highest, hn::IfThenElse(lanes_before(length, i), load(row + i), lowest));
    highest = hn::MaxOfLanes(tag, highest);
    for (size_t i = 0; i < room; i += kLanes) store(hn::Sub(load(row + i), highest), row + i);
  }
  for (size_t i = 0; i < room; i += kLanes) {
    const auto used = lanes_before(length, i);
    for (float* row = values; row < end; row += room)
      store(hn::IfThenElseZero(used, bounded_exp(load(row + i))), row + i);
  }
  for (float* row = values; row < end; row += room) {
    auto total = all(0);
    for (size_t i = 0; i < room; i += kLanes) total = hn::Add(total, load(row + i));
    const auto scale = all(1 / hn::ReduceSum(tag, total));
    for (size_t i = 0; i < room; i += kLanes) store(hn::Mul(load(row + i), scale), row + i);
  }
}

// Four rows at a time, in blocks of four by four. The last row is repeated to fill a block.
void transpose(Rows rows, size_t columns, float factor, float* out) {
  const hn::Full128<float> four;
  const hn::Full128<uint64_t> pairs;
  const size_t room = in_whole_panels(rows.count);
  for (size_t row = 0; row < rows.count; row += 4) {
    const float* from[4];
    for (size_t i = 0; i < 4; ++i)
      from[i] = rows.first + std::min(row + i, rows.count - 1) * rows.stride;
    for (size_t column = 0; column < columns; column += 4) {
      const auto a = hn::LoadU(four, from[0] + column), b = hn::LoadU(four, from[1] + column),
                 c = hn::LoadU(four, from[2] + column), d = hn::LoadU(four, from[3] + column);
      const auto write = [&](auto ab, auto cd, float* to) HWY_ATTR {
        const auto x = hn::BitCast(pairs, hn::Mul(ab, hn::Set(four, factor)));
        const auto y = hn::BitCast(pairs, hn::Mul(cd, hn::Set(four, factor)));
        hn::StoreU(hn::BitCast(four, hn::InterleaveLower(pairs, x, y)), four, to);
        hn::StoreU(hn::BitCast(four, hn::InterleaveUpper(pairs, x, y)), four, to + room);
      };
      float* to = out + column * room + row;
      write(hn::InterleaveLower(four, a, b), hn::InterleaveLower(four, c, d), to);
      write(hn::InterleaveUpper(four, a, b), hn::InterleaveUpper(four, c, d), to + 2 * room);
    }
  }
}

void add_scaled(const float* from, float factor, size_t count, float* to) {
  for (size_t i = 0; i < count; i += kLanes)
    store(hn::MulAdd(load(from + i), all(factor), load(to + i)), to + i);
}

float dot(Rows rows, size_t length, const float* weights) {
  const FloatLanes tag;
  auto sum = hn::Zero(tag);
  for (size_t row = 0; row < rows.count; ++row, weights += length) {
    const float* values = rows.first + row * rows.stride;
    for (size_t i = 0; i < length; i += kLanes)
      sum = hn::MulAdd(hn::LoadU(tag, values + i), hn::LoadU(tag, weights + i), sum);
  }
  return hn::ReduceSum(tag, sum);
}

[[maybe_unused]] DenseKernels dense_kernels() {
  return {multiply, product, activate, normalise, softmax, transpose, add_scaled, dot};
}

}  // namespace
}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shahmat {

HWY_EXPORT(dense_kernels);

DenseKernels simd_dense_kernels() { return HWY_DYNAMIC_DISPATCH(dense_kernels)(); }

}  // namespace shahmat
#endif
