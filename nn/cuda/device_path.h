#pragma once

#include <string>
#include <vector>

#include "nn/network.h"
#include "nn/precision.h"

namespace shahmat {

// One way to evaluate a network on a device.
struct DevicePath {
  Precision precision = Precision::Fp16;
  bool graphs = true;
  bool kernels = true;  // the family's fast path, in place of its model's stock operators

  // Such as "fp16 with graphs and our kernels".
  std::string name() const;
  bool operator==(const DevicePath&) const = default;
};

// Set, it leaves only eager paths with stock operators. A kernel that crashes takes the process's
// CUDA context with it, so no check can get past one.
constexpr const char* kPlainGpuVariable = "SHAHMAT_PLAIN_GPU";

// From the fastest in this precision down to eager fp32, in an order that gives up only what is at
// fault. Auto is Fp16.
std::vector<DevicePath> paths_from(Precision precision);

// `wanted`, halved until the lanes' weights and activations leave a fifth of the bytes free.
size_t batch_that_fits(const Architecture& shape, Precision precision, size_t lanes, size_t wanted,
                       size_t free_bytes);

}  // namespace shahmat
