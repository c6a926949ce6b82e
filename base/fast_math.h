#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

// Approximations that compilers vectorise, and that give the same bits on every CPU.
namespace shahmat {

// Within 0.001, for a positive normal number.
inline float fast_log2(float x) {
  const auto bits = std::bit_cast<int32_t>(x);
  const float above_one = std::bit_cast<float>((bits & 0x7FFFFF) | 0x3F800000) - 1;
  return static_cast<float>((bits >> 23) - 127) +
         above_one * (1.4229F + above_one * (-0.5821F + above_one * 0.1592F));
}

// Within 0.02%, for an exponent of at most 60. One below -60 counts as that.
inline float fast_exp2(float x) {
  constexpr int32_t kLeast = -60;
  const float raised = std::max(x - kLeast, 0.0F);
  const auto whole = static_cast<int32_t>(raised);
  const float part = raised - static_cast<float>(whole);
  return std::bit_cast<float>((whole + kLeast + 127) << 23) *
         (1 + part * (0.6954F + part * (0.2264F + part * 0.0782F)));
}

inline float fast_power(float base, float exponent) {
  return fast_exp2(exponent * fast_log2(base));
}

}  // namespace shahmat
