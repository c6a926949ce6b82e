#pragma once

#include <string>
#include <vector>

#include "nn/network.h"
#include "nn/torch/device.h"

namespace shahmat {

// One way to evaluate a network on a device.
struct DevicePath {
  Precision precision = Precision::Fp16;
  bool graphs = true;
  bool kernels = true;  // the family's fast path or GPU operators, in place of the stock ones
  bool fused = false;   // the family's fused path, in place of either

  // Such as "fp16 with graphs and our kernels".
  std::string name() const;
  Operators operators() const { return kernels ? Operators::ForAGpu : Operators::Stock; }
  bool operator==(const DevicePath&) const = default;
};

// From the fastest in this precision down to eager fp32, in an order that gives up only what is at
// fault. Auto is Fp16.
std::vector<DevicePath> paths_from(Precision precision);
// The same paths, each with no more than this shape and device have, and none twice.
std::vector<DevicePath> paths_for(const Architecture& shape, Device device,
                                  const std::vector<DevicePath>& wanted);

// `wanted`, halved until the lanes' weights and activations leave a fifth of the bytes free.
size_t batch_that_fits(const Architecture& shape, Precision precision, size_t lanes, size_t wanted,
                       size_t free_bytes);

}  // namespace shahmat
