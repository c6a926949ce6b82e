#pragma once

#include "nn/attention/attention_layout.h"

namespace shahmat {

const Family& resnet_family();

constexpr float kBatchNormEpsilon = 1e-5F;

inline bool has_mish(const Architecture& shape) { return shape["activation"] == 1; }

inline bool has_attention_policy(const Architecture& shape) { return shape["policy_width"] > 0; }
// After a tower it has SELU, whatever the tower has.
inline attention::PolicyShape attention_policy_of(const Architecture& shape) {
  return {shape, Activation::Selu, Activation::Selu};
}
// Its tensors, or none. They follow the tower's.
Layout attention_policy_layout(const Architecture& shape);

}  // namespace shahmat
