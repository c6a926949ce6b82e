#include "nn/families/resnet/cpu/resnet_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/families/resnet/cpu/resnet_kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "nn/cpu/floats-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {
namespace {

constexpr float kInnerSquare = 0.5F;
constexpr float kOuterSquare = 2;

// factor * a + b
HWY_INLINE FloatVector scaled_sum(float factor, FloatVector a, FloatVector b) {
  return hn::MulAdd(hn::Set(FloatLanes(), factor), a, b);
}

// Winograd's B along one line of a tile: six values to six.
HWY_INLINE void transform_input(const float* from, size_t from_step, float* to, size_t to_step) {
  const FloatLanes tag;
  FloatVector d[6];
  HWY_UNROLL(6)
  for (size_t i = 0; i < 6; ++i) d[i] = hn::LoadU(tag, from + i * from_step);
  const auto inner_even = scaled_sum(-kOuterSquare, d[2], d[4]);
  const auto inner_odd = scaled_sum(-kOuterSquare, d[1], d[3]);
  const auto outer_even = scaled_sum(-kInnerSquare, d[2], d[4]);
  const auto outer_odd = scaled_sum(-kInnerSquare, d[1], d[3]);
  constexpr float kBoth = -kInnerSquare - kOuterSquare;
  hn::StoreU(scaled_sum(kBoth, d[2], hn::Add(d[0], d[4])), tag, to);
  hn::StoreU(scaled_sum(kInnerPoint, inner_odd, inner_even), tag, to + to_step);
  hn::StoreU(scaled_sum(-kInnerPoint, inner_odd, inner_even), tag, to + 2 * to_step);
  hn::StoreU(scaled_sum(kOuterPoint, outer_odd, outer_even), tag, to + 3 * to_step);
  hn::StoreU(scaled_sum(-kOuterPoint, outer_odd, outer_even), tag, to + 4 * to_step);
  hn::StoreU(scaled_sum(kBoth, d[3], hn::Add(d[1], d[5])), tag, to + 5 * to_step);
}

// Winograd's A along one line: six values to four.
HWY_INLINE void transform_output(const float* from, size_t from_step, float* to, size_t to_step) {
  const FloatLanes tag;
  FloatVector m[6];
  HWY_UNROLL(6)
  for (size_t i = 0; i < 6; ++i) m[i] = hn::LoadU(tag, from + i * from_step);
  const auto inner_sum = hn::Add(m[1], m[2]);
  const auto outer_sum = hn::Add(m[3], m[4]);
  const auto inner_odd = hn::Mul(hn::Sub(m[1], m[2]), hn::Set(tag, kInnerPoint));
  const auto outer_odd = hn::Mul(hn::Sub(m[3], m[4]), hn::Set(tag, kOuterPoint));
  hn::StoreU(hn::Add(m[0], hn::Add(inner_sum, outer_sum)), tag, to);
  hn::StoreU(hn::Add(inner_odd, outer_odd), tag, to + to_step);
  hn::StoreU(scaled_sum(kInnerSquare, inner_sum, hn::Add(outer_sum, outer_sum)), tag,
             to + 2 * to_step);
  hn::StoreU(scaled_sum(kInnerSquare, inner_odd, scaled_sum(kOuterSquare, outer_odd, m[5])), tag,
             to + 3 * to_step);
}

constexpr size_t corner_of(size_t tile) { return tile / 2 * 4 * kBoardSide + tile % 2 * 4; }

void to_tiles(const float* board, size_t channels, float* tiles) {
  HWY_ALIGN float half[kTilePoints * kLanes];
  for (size_t tile = 0; tile < kTiles; ++tile) {
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      const float* from = board + corner_of(tile) * channels + channel;
      float* to = tiles + tile * kTilePoints * channels + channel;
      for (size_t x = 0; x < 6; ++x)
        transform_input(from + x * channels, kBoardSide * channels, half + x * kLanes, 6 * kLanes);
      for (size_t y = 0; y < 6; ++y)
        transform_input(half + y * 6 * kLanes, kLanes, to + y * 6 * channels, channels);
    }
  }
}

void from_tiles(const float* tiles, size_t channels, float* board) {
  HWY_ALIGN float half[24 * kLanes];
  for (size_t tile = 0; tile < kTiles; ++tile) {
    for (size_t channel = 0; channel < channels; channel += kLanes) {
      const float* from = tiles + tile * kTilePoints * channels + channel;
      float* to = board + (corner_of(tile) + kBoardSide + 1) * channels + channel;
      for (size_t x = 0; x < 6; ++x)
        transform_output(from + x * channels, 6 * channels, half + x * kLanes, 6 * kLanes);
      for (size_t y = 0; y < 4; ++y)
        transform_output(half + y * 6 * kLanes, kLanes, to + y * kBoardSide * channels, channels);
    }
  }
}

void finish(const ResnetKernels::Finish& how, const float* from, size_t cells, float* to) {
  const FloatLanes tag;
  const auto [gates, shifts, channels, adds, is_mish] = how;
  for (size_t channel = 0; channel < channels; channel += kLanes) {
    const auto gate = gates != nullptr ? hn::LoadU(tag, gates + channel) : hn::Set(tag, 1);
    const auto shift = hn::LoadU(tag, shifts + channel);
    for (size_t i = channel; i < cells * channels; i += channels) {
      auto x = hn::MulAdd(hn::LoadU(tag, from + i), gate, shift);
      if (adds) x = hn::Add(x, hn::LoadU(tag, to + i));
      hn::StoreU(is_mish ? mish(x) : at_least(x, 0), tag, to + i);
    }
  }
}

void add_window(const float* weights, size_t length, float* first, size_t stride) {
  const FloatLanes tag;
  for (size_t row = 0; row < 3; ++row, first += stride, weights += length) {
    for (size_t i = 0; i < length; i += kLanes)
      hn::StoreU(hn::Add(hn::LoadU(tag, first + i), hn::LoadU(tag, weights + i)), tag, first + i);
  }
}

[[maybe_unused]] ResnetKernels resnet_kernels() {
  return {to_tiles, from_tiles, finish, add_window};
}

}  // namespace
}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shahmat {

HWY_EXPORT(resnet_kernels);

ResnetKernels simd_resnet_kernels() { return HWY_DYNAMIC_DISPATCH(resnet_kernels)(); }

}  // namespace shahmat
#endif
