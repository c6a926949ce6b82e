//! Included once for each instruction set, by Highway's convention.
#if defined(SHAHMAT_NN_CPU_FLOATS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAHMAT_NN_CPU_FLOATS_INL_H
#undef SHAHMAT_NN_CPU_FLOATS_INL_H
#else
#define SHAHMAT_NN_CPU_FLOATS_INL_H
#endif

#include <hwy/highway.h>

#include <numbers>

#include "nn/cpu/dense_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatLanes = hn::CappedTag<float, kPanel>;
using IntLanes = hn::RebindToSigned<FloatLanes>;
using FloatVector = hn::Vec<FloatLanes>;
constexpr size_t kLanes = hn::MaxLanes(FloatLanes());

HWY_INLINE FloatVector all(float value) { return hn::Set(FloatLanes(), value); }
HWY_INLINE FloatVector load(const float* from) { return hn::LoadU(FloatLanes(), from); }
HWY_INLINE void store(FloatVector values, float* to) { hn::StoreU(values, FloatLanes(), to); }

// Which lanes of the vector at `start` lie before `end`.
HWY_INLINE auto lanes_before(size_t end, size_t start) {
  return hn::FirstN(FloatLanes(), end > start ? end - start : 0);
}

// Unlike Max and Min, these keep a NaN on every instruction set, so that it reaches the outputs.
HWY_INLINE FloatVector at_least(FloatVector x, float least) {
  return hn::IfThenElse(hn::Lt(x, all(least)), all(least), x);
}

HWY_INLINE FloatVector at_most(FloatVector x, float most) {
  return hn::IfThenElse(hn::Gt(x, all(most)), all(most), x);
}

// The bounds keep overflow, and slow subnormal numbers, out. It is 2 to a whole power, times the
// series of e to the small rest.
HWY_INLINE FloatVector bounded_exp(FloatVector x) {
  constexpr float kLog2 = std::numbers::ln2_v<float>;
  x = at_most(at_least(x, -30), 30);
  const auto whole = hn::NearestInt(hn::Mul(x, all(1 / kLog2)));
  const auto rest = hn::NegMulAdd(hn::ConvertTo(FloatLanes(), whole), all(kLog2), x);
  auto series = all(1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F})
    series = hn::MulAdd(series, rest, all(term));
  const auto power = hn::ShiftLeft<23>(hn::Add(whole, hn::Set(IntLanes(), 127)));
  return hn::Mul(series, hn::BitCast(FloatLanes(), power));
}

HWY_INLINE FloatVector logistic(FloatVector x) {
  const auto power = bounded_exp(x);
  return hn::Div(power, hn::Add(power, all(1)));
}

HWY_INLINE FloatVector mish(FloatVector x) {
  const auto power = bounded_exp(x);
  const auto grown = hn::Mul(power, hn::Add(power, all(2)));
  return hn::Mul(x, hn::Div(grown, hn::Add(grown, all(2))));
}

}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
