//! Included once for each instruction set, by Highway's convention.
#if defined(SHAHMAT_NN_FAMILIES_SPARSE_CPU_CHOICE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SHAHMAT_NN_FAMILIES_SPARSE_CPU_CHOICE_INL_H
#undef SHAHMAT_NN_FAMILIES_SPARSE_CPU_CHOICE_INL_H
#else
#define SHAHMAT_NN_FAMILIES_SPARSE_CPU_CHOICE_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <cmath>

#include "nn/cpu/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace shahmat::HWY_NAMESPACE {

using FloatTag = Tile<float, 64>::Tag;
constexpr size_t kFloatStep = Tile<float, 64>::kStep;

struct Choice {
  float log_sum;     // of the exponentials of the logits
  float mean_worth;  // by the priors
};

// The priors may take the logits' place. The arrays must have room up to a whole number of vectors.
HWY_INLINE Choice softmax(const float* values, const float* worths, size_t size, float* priors) {
  const FloatTag tag;
  const auto lowest = hn::Set(tag, -1e30F);
  auto highest = lowest;
  for (size_t i = 0; i < size; i += kFloatStep) {
    highest = hn::Max(
        highest, hn::IfThenElse(hn::FirstN(tag, size - i), hn::LoadU(tag, values + i), lowest));
  }
  highest = hn::MaxOfLanes(tag, highest);
  auto total = hn::Zero(tag);
  auto worth = hn::Zero(tag);
  for (size_t i = 0; i < size; i += kFloatStep) {
    const auto used = hn::FirstN(tag, size - i);
    // The floor keeps slow subnormal numbers out.
    const auto logits =
        hn::Max(hn::Sub(hn::IfThenElse(used, hn::LoadU(tag, values + i), lowest), highest),
                hn::Set(tag, -40));
    const auto powers = hn::IfThenElseZero(used, hn::Exp(tag, logits));
    total = hn::Add(total, powers);
    worth = hn::MulAdd(powers, hn::IfThenElseZero(used, hn::LoadU(tag, worths + i)), worth);
    hn::StoreU(powers, tag, priors + i);
  }
  const float sum = hn::ReduceSum(tag, total);
  const auto scale = hn::Set(tag, 1 / sum);
  for (size_t i = 0; i < size; i += kFloatStep)
    hn::StoreU(hn::Mul(hn::LoadU(tag, priors + i), scale), tag, priors + i);
  return {hn::GetLane(highest) + std::log(sum), hn::ReduceSum(tag, worth) / sum};
}

}  // namespace shahmat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
