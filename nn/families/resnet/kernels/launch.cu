#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include "nn/families/resnet/kernels/kernels.h"

namespace shahmat::kernels {
namespace {

struct Warp {
  static constexpr uint32_t kSize = 32;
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
};

// Blocks hold whole warps, so a warp's threads all take part in a team or all stay out.
template <typename Kernel>
__global__ void for_each_index(const Kernel kernel, const uint32_t count) {
  const uint32_t index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= count) return;
  if constexpr (kTakesATeam<Kernel>) {
    kernel(index / Warp::kSize, Warp());
  } else {
    kernel(index);
  }
}

}  // namespace

template <typename Kernel>
void launch_on_gpu(const Kernel& kernel, uint32_t count) {
  if (count == 0) return;  // an empty grid is an error
  if (kTakesATeam<Kernel>) count *= Warp::kSize;
  // Small blocks spread a short launch over more of the GPU.
  const uint32_t threads = count < (1 << 15) ? 32 : 256;
  for_each_index<<<(count + threads - 1) / threads, threads, 0,
                   c10::cuda::getCurrentCUDAStream()>>>(kernel, count);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

#define SHAHMAT_INSTANTIATE(T)                                   \
  template void launch_on_gpu(const ExpandPlanes<T>&, uint32_t); \
  template void launch_on_gpu(const FinishLayer<T>&, uint32_t);  \
  template void launch_on_gpu(const FinishOutputs<T>&, uint32_t);
SHAHMAT_INSTANTIATE(float)
SHAHMAT_INSTANTIATE(c10::Half)
SHAHMAT_INSTANTIATE(c10::BFloat16)

}  // namespace shahmat::kernels
