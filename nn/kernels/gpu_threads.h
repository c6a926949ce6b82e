#pragma once

#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include "nn/kernels/threads.h"

// For the .cu files, which instantiate launch_on_gpu().
namespace shahmat::kernels {

constexpr uint32_t kWarpSize = 32;

template <uint32_t Size>
struct WarpTeam {
  static constexpr uint32_t kSize = Size;
  static constexpr uint32_t kEveryone = 0xFFFFFFFF;

  __device__ static uint32_t member() { return threadIdx.x % kSize; }
  __device__ static float highest(float own) {
    for (int apart = kSize / 2; apart > 0; apart /= 2)
      own = fmaxf(own, __shfl_xor_sync(kEveryone, own, apart));
    return own;
  }
  __device__ static float total(float own) {
    for (int apart = kSize / 2; apart > 0; apart /= 2)
      own += __shfl_xor_sync(kEveryone, own, apart);
    return own;
  }
  __device__ static void sync() { __syncwarp(); }
};

// A team's threads all take part or all stay out.
template <typename Kernel>
__global__ void for_each_index(const Kernel kernel, const uint32_t count) {
  const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  if constexpr (WithScratch<Kernel>) {
    constexpr uint32_t kSize = Kernel::kTeamSize;
    __shared__ typename Kernel::Scratch scratch[kWarpSize / kSize];
    kernel(index / kSize, WarpTeam<kSize>(), scratch[threadIdx.x / kSize]);
  } else if constexpr (ForATeam<Kernel>) {
    kernel(index / Kernel::kTeamSize, WarpTeam<Kernel::kTeamSize>());
  } else {
    kernel(index);
  }
}

template <typename Kernel>
void launch_on_gpu(const Kernel& kernel, uint32_t count) {
  if (count == 0) return;  // an empty grid is an error
  if constexpr (ForATeam<Kernel>) count *= Kernel::kTeamSize;
  // Small blocks spread a short launch over more of the GPU.
  const uint32_t threads = WithScratch<Kernel> || count < (1 << 15) ? kWarpSize : 256;
  for_each_index<<<(count + threads - 1) / threads, threads, 0,
                   c10::cuda::getCurrentCUDAStream()>>>(kernel, count);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

#define SHAHMAT_IN_EACH_TYPE(Kernel)                               \
  template void launch_on_gpu(const Kernel<float>&, uint32_t);     \
  template void launch_on_gpu(const Kernel<c10::Half>&, uint32_t); \
  template void launch_on_gpu(const Kernel<c10::BFloat16>&, uint32_t);

}  // namespace shahmat::kernels
