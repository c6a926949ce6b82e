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
  HWY_INLINE void add_scaled_to(T* row, T factor) const {
    for (size_t i = 0; i < kVectors; ++i) {
      hn::StoreU(hn::MulAdd(hn::Set(Tag(), factor), vectors[i], hn::LoadU(Tag(), row + i * kStep)),
                 Tag(), row + i * kStep);
    }
  }
};

}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
