#pragma once

#include <ATen/core/Tensor.h>

#include "nn/precision.h"
#include "nn/torch/device.h"

// The way to a device.
namespace shahmat {

at::Device torch_device(Device device);
// Whether the fused kernels run there.
bool has_warps(at::Device device);
// Of Fp32, Fp16 or Bf16.
at::ScalarType scalar_type(Precision precision);

// Uninitialised host memory from which `device` can copy by itself: pinned, for a GPU.
at::Tensor staging_tensor(at::IntArrayRef sizes, at::ScalarType type, at::Device device);
// Copies a host tensor to a GPU without waiting for the work queued there.
at::Tensor upload(const at::Tensor& host, at::Device device);

// Whether LibTorch, cuDNN or cuBLAS may have thrown it for want of memory.
bool is_out_of_memory(const c10::Error& error);

}  // namespace shahmat
