#include "nn/torch/transfers.h"

#include <ATen/ATen.h>
#include <c10/core/DeviceGuard.h>

#include "base/error.h"
#include "nn/kernels/launch.h"

namespace shahmat {

at::Device torch_device(Device device) { return {device.name()}; }

bool has_warps(at::Device device) {
  return device.is_cuda() ? is_ampere_or_later({device.index()}) : warp::has_stand_ins;
}

at::ScalarType scalar_type(Precision precision) {
  if (precision == Precision::Fp16) return at::kHalf;
  if (precision == Precision::Bf16) return at::kBFloat16;
  if (precision == Precision::Fp32) return at::kFloat;
  throw InputError("the precision ", name_of(precision),
                   " is only for evaluating on the CPU: use fp16, bf16 or fp32");
}

at::Tensor staging_tensor(at::IntArrayRef sizes, at::ScalarType type, at::Device device) {
  const c10::DeviceGuard guard(device);  // or pinning would start the first GPU
  return at::empty(sizes, at::dtype(type).pinned_memory(device.is_cuda()));
}

at::Tensor upload(const at::Tensor& host, at::Device device) {
  if (device.is_cpu()) return host;
  // LibTorch does not reuse the pinned block before the copy is done.
  return staging_tensor(host.sizes(), host.scalar_type(), device)
      .copy_(host)
      .to(device, /*non_blocking=*/true);
}

bool is_out_of_memory(const c10::Error& error) {
  // LibTorch swallows the error of each cuDNN plan that finds no workspace, and then has none left.
  constexpr std::array kSigns{"unable to find an engine", "ALLOC_FAILED", "ALLOCATION_FAILED",
                              "out of memory"};
  return dynamic_cast<const c10::OutOfMemoryError*>(&error) != nullptr ||
         std::ranges::any_of(
             kSigns, [&](const char* sign) { return error.msg().find(sign) != std::string::npos; });
}

}  // namespace shahmat
