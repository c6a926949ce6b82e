#pragma once

#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAStream.h>

#include "nn/kernels/launch.h"
#include "nn/kernels/warp.h"

// For the .cu files, which instantiate launch_on_gpu().
namespace shahmat::warp {

// Built for an older card it does nothing, and so fails the check at the start.
template <typename Kernel>
__global__ void __launch_bounds__(Kernel::kMostWarps* kLanes, 1)
    fused_kernel(const __grid_constant__ Kernel kernel) {
#if __CUDA_ARCH__ >= 800
  run_thread(kernel);
#endif
}

template <typename Kernel>
void launch_on_gpu(const Kernel& kernel) {
  const Grid grid = kernel.grid();
  // Always the same limit, since threads share it.
  C10_CUDA_CHECK(cudaFuncSetAttribute(
      fused_kernel<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, kMostSharedBytes));
  fused_kernel<<<grid.blocks, grid.warps * kLanes, grid.shared_bytes,
                 c10::cuda::getCurrentCUDAStream()>>>(kernel);
  C10_CUDA_KERNEL_LAUNCH_CHECK();
}

}  // namespace shahmat::warp
