#pragma once

#include <ATen/core/Tensor.h>

namespace shahmat {

// A tensor's memory, for a kernel. Null for an undefined tensor.
template <typename T>
T* address(const at::Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  TORCH_CHECK(
      tensor.is_contiguous() && reinterpret_cast<uintptr_t>(tensor.data_ptr()) % alignof(T) == 0,
      "a kernel was given a tensor that is not contiguous and aligned");
  return static_cast<T*>(tensor.data_ptr());
}

}  // namespace shahmat
