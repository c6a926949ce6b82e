//! Included once for each instruction set, by Highway's convention.
#if defined(SHAHMAT_NN_CPU_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAHMAT_NN_CPU_TILE_INL_H
#undef SHAHMAT_NN_CPU_TILE_INL_H
#else
#define SHAHMAT_NN_CPU_TILE_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A stretch of a row, at most MaxLanes long, that stays in registers while many rows go by.
template <typename T, size_t MaxLanes>
struct Tile {
  using Tag = hn::CappedTag<T, std::min(MaxLanes, 64 / sizeof(T))>;
  static constexpr size_t kStep = hn::MaxLanes(Tag());
  static constexpr size_t kVectors = std::min<size_t>(8, MaxLanes / kStep);
  static constexpr size_t kLanes = kVectors * kStep;

  hn::Vec<Tag> vectors[kVectors];

  static HWY_INLINE Tile zero() {
    Tile tile;
    for (auto& vector : tile.vectors) vector = hn::Zero(Tag());
    return tile;
  }
  static HWY_INLINE Tile load(const T* from) {
    Tile tile;
    for (size_t i = 0; i < kVectors; ++i) tile.vectors[i] = hn::LoadU(Tag(), from + i * kStep);
    return tile;
  }
  HWY_INLINE void store(T* to) const {
    for (size_t i = 0; i < kVectors; ++i) hn::StoreU(vectors[i], Tag(), to + i * kStep);
  }
  // Integers saturate.
  HWY_INLINE void add(const T* row) {
    for (size_t i = 0; i < kVectors; ++i) {
      if constexpr (hwy::IsFloat<T>()) {
        vectors[i] = hn::Add(vectors[i], hn::LoadU(Tag(), row + i * kStep));
      } else {
        vectors[i] = hn::SaturatedAdd(vectors[i], hn::LoadU(Tag(), row + i * kStep));
      }
    }
  }
  HWY_INLINE void rectify() {
    for (auto& vector : vectors) vector = hn::Max(vector, hn::Zero(Tag()));
  }
  HWY_INLINE void add_scaled(const T* row, T factor) {
    for (size_t i = 0; i < kVectors; ++i) {
      vectors[i] =
          hn::MulAdd(hn::Set(Tag(), factor), hn::LoadU(Tag(), row + i * kStep), vectors[i]);
    }
  }
  HWY_INLINE void add_to(T* row) const {
    for (size_t i = 0; i < kVectors; ++i)
      hn::StoreU(hn::Add(vectors[i], hn::LoadU(Tag(), row + i * kStep)), Tag(), row + i * kStep);
  }
};

// Adds up the 128-bit blocks.
template <typename Tag>
HWY_INLINE auto fold_blocks(Tag /*tag*/, hn::Vec<Tag> vector) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return vector;
  } else {
    const hn::Half<Tag> half;

    return fold_blocks(half, hn::Add(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  }
}

// The sum of each vector's lanes. Four at once take half the shuffles of four apart.
template <typename Tag, typename Vector>
HWY_INLINE auto four_sums(Tag tag, Vector a, Vector b, Vector c, Vector d) {
  const hn::Repartition<int64_t, Tag> pairs;
  const auto ab =
      hn::BitCast(pairs, hn::Add(hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b)));
  const auto cd =
      hn::BitCast(pairs, hn::Add(hn::InterleaveLower(tag, c, d), hn::InterleaveUpper(tag, c, d)));
  return fold_blocks(tag, hn::Add(hn::BitCast(tag, hn::InterleaveLower(pairs, ab, cd)),
                                  hn::BitCast(tag, hn::InterleaveUpper(pairs, ab, cd))));
}

}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
