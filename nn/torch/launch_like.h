#pragma once

#include <c10/core/DeviceGuard.h>

#include "nn/kernels/threads.h"
#include "nn/torch/address.h"

namespace shahmat {

// Runs a plain kernel where `like` is.
template <typename Kernel>
void launch_beside(const at::Tensor& like, int64_t count, const Kernel& kernel) {
  TORCH_CHECK(count < (int64_t{1} << (kernels::ForATeam<Kernel> ? 26 : 31)),
              "a kernel was given too large a batch");
  const c10::DeviceGuard guard(like.device());
  kernels::launch(kernel, count, like.is_cuda());
}

// The same, with the kernel that `make` gives for its type.
template <typename Make>
void launch_like(const at::Tensor& like, int64_t count, const Make& make) {
  if (like.scalar_type() == at::kHalf) {
    launch_beside(like, count, make(c10::Half()));
  } else if (like.scalar_type() == at::kBFloat16) {
    launch_beside(like, count, make(c10::BFloat16()));
  } else {
    launch_beside(like, count, make(float()));
  }
}

}  // namespace shahmat
