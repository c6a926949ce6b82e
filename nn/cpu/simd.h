#pragma once

#include <string>

namespace shahmat {

// The instruction set that the kernels use on this CPU.
std::string simd_target_name();

}  // namespace shahmat
