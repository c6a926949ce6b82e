#include "nn/families/pieces/cpu/piece_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/families/pieces/cpu/piece_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "nn/cpu/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {
namespace {

constexpr size_t kMostChosen = 16;

// The offsets of one sum's rows, found without a branch that could not be predicted.
struct Chosen {
  Chosen(const pieces::RowChoice& choice, size_t sum, size_t width) {
    for (const int32_t row : std::span(choice.rows + sum * choice.each, choice.each)) {
      offsets[count] = row * width;
      count += row != choice.none ? 1 : 0;
    }
  }

  size_t offsets[kMostChosen];
  size_t count = 0;
};

void gather(const float* table, size_t width, pieces::RowChoice choice, float* sums) {
  for (size_t sum = 0; sum < choice.count; ++sum, sums += width) {
    const Chosen chosen(choice, sum, width);
    for (size_t i = 0; i < width; i += kLanes) {
      auto total = load(sums + i);
      for (size_t row = 0; row < chosen.count; ++row)
        total = hn::Add(total, load(table + chosen.offsets[row] + i));
      store(total, sums + i);
    }
  }
}

void scatter(const float* sums, size_t width, pieces::RowChoice choice, float* table) {
  for (size_t sum = 0; sum < choice.count; ++sum, sums += width) {
    const Chosen chosen(choice, sum, width);
    for (size_t row = 0; row < chosen.count; ++row) {
      float* to = table + chosen.offsets[row];
      for (size_t i = 0; i < width; i += kLanes)
        store(hn::Add(load(to + i), load(sums + i)), to + i);
    }
  }
}

void through_relu(const float* outputs, size_t width, size_t rows, float* gradient,
                  float* d_biases) {
  for (size_t column = 0; column < width; column += kLanes) {
    auto total = load(d_biases + column);
    for (size_t i = column; i < rows * width; i += width) {
      const auto passed = hn::IfThenElseZero(hn::Gt(load(outputs + i), all(0)), load(gradient + i));
      total = hn::Add(total, passed);
      store(passed, gradient + i);
    }
    store(total, d_biases + column);
  }
}

void through_norm(const float* outputs, const float* scales, size_t width, size_t rows,
                  const float* gradient, float* d_inputs) {
  const auto share = all(1 / static_cast<float>(width));
  for (size_t row = 0; row < rows; ++row) {
    auto sum = all(0);
    auto product = all(0);
    for (size_t i = row * width; i < (row + 1) * width; i += kLanes) {
      sum = hn::Add(sum, load(gradient + i));
      product = hn::MulAdd(load(gradient + i), load(outputs + i), product);
    }
    const auto mean = hn::Mul(hn::SumOfLanes(FloatLanes(), sum), share);
    const auto along = hn::Mul(hn::SumOfLanes(FloatLanes(), product), share);
    for (size_t i = row * width; i < (row + 1) * width; i += kLanes) {
      const auto across =
          hn::NegMulAdd(along, load(outputs + i), hn::Sub(load(gradient + i), mean));
      store(hn::MulAdd(across, all(scales[row]), load(d_inputs + i)), d_inputs + i);
    }
  }
}

void through_softmax(const float* outputs, size_t length, size_t rows, float* gradient) {
  const size_t room = in_whole_panels(length);
  for (size_t row = 0; row < rows; ++row, outputs += room, gradient += room) {
    auto sum = all(0);
    for (size_t i = 0; i < room; i += kLanes)
      sum = hn::MulAdd(load(outputs + i),
                       hn::IfThenElseZero(lanes_before(length, i), load(gradient + i)), sum);
    const auto mean = hn::SumOfLanes(FloatLanes(), sum);
    for (size_t i = 0; i < room; i += kLanes)
      store(hn::Mul(load(outputs + i), hn::Sub(load(gradient + i), mean)), gradient + i);
  }
}

[[maybe_unused]] pieces::Kernels piece_kernels() {
  return {gather, scatter, through_relu, through_norm, through_softmax};
}

}  // namespace
}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shahmat {

HWY_EXPORT(piece_kernels);

pieces::Kernels pieces::simd_kernels() { return HWY_DYNAMIC_DISPATCH(piece_kernels)(); }

}  // namespace shahmat
#endif
