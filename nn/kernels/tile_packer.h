#pragma once

#include <utility>
#include <vector>

#include "nn/kernels/warp.h"

namespace shahmat::warp {

// The first of a kernel's widths that holds `width`, or 0 if none does.
inline size_t padded_width(int64_t width, std::initializer_list<uint32_t> widths) {
  for (const uint32_t each : widths) {
    if (std::cmp_less_equal(width, each)) return each;
  }
  return 0;
}

// Lays weights out for Tiles to read, once they are rounded to halves.
class TilePacker {
 public:
  static constexpr size_t kTileValues = 16 * 16;

  // value(quad, member, i) is the i-th of a lane's eight.
  template <typename Value>
  void add_by_lane(const Value& value) {
    for (size_t lane = 0; lane < kLanes; ++lane) {
      for (size_t i = 0; i < 8; ++i) values_.push_back(value(lane / 4, lane % 4, i));
    }
  }

  // For either side of a product, of value(output, input).
  template <typename Value>
  void add_left(const Value& value) {
    add_by_lane([&](size_t quad, size_t member, size_t i) {
      return value(quad + i / 2 % 2 * 8, 2 * member + i / 4 * 8 + i % 2);
    });
  }
  template <typename Value>
  void add_right(const Value& value) {
    add_by_lane([&](size_t quad, size_t member, size_t i) {
      return value(quad + i / 4 * 8, 2 * member + i / 2 % 2 * 8 + i % 2);
    });
  }

  void add_zeros(size_t tiles) { values_.resize(values_.size() + tiles * kTileValues); }
  const std::vector<float>& values() const { return values_; }

 private:
  std::vector<float> values_;
};

}  // namespace shahmat::warp
