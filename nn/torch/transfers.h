#pragma once

#include <ATen/core/Tensor.h>

#include <cstring>
#include <span>

#include "nn/network/precision.h"
#include "nn/torch/device.h"

// The way to a device.
namespace shahmat {

at::Device torch_device(Device device);
// Of Fp32, Fp16 or Bf16.
at::ScalarType scalar_type(Precision precision);

// Uninitialised host memory from which `device` can copy by itself: pinned, for a GPU.
at::Tensor staging_tensor(at::IntArrayRef sizes, at::ScalarType type, at::Device device);
// Copies a host tensor to a GPU without waiting for the work queued there.
at::Tensor upload(const at::Tensor& host, at::Device device);

// The same for the bytes of some items, as a vector of `type`.
template <typename T>
at::Tensor upload(std::span<const T> items, at::ScalarType type, at::Device device) {
  const auto count = static_cast<int64_t>(items.size_bytes() / at::elementSize(type));
  const at::Tensor staged = staging_tensor({count}, type, device);
  std::memcpy(staged.data_ptr(), items.data(), items.size_bytes());
  return staged.to(device, /*non_blocking=*/true);
}

// Whether LibTorch, cuDNN or cuBLAS may have thrown it for want of memory.
bool is_out_of_memory(const c10::Error& error);

}  // namespace shahmat
