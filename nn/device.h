#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shahmat {

struct Device {
  int gpu = -1;  // -1 is the CPU

  bool is_gpu() const { return gpu >= 0; }
  std::string name() const;
  bool operator==(const Device&) const = default;
};

// The CPU alone, or one or more GPUs.
using Devices = std::vector<Device>;

// `auto` (every GPU, or else the CPU), `cpu`, `cuda` (the first) or `cuda:N,N,...`, where GPUs are
// numbered as CUDA_VISIBLE_DEVICES leaves them. Throws InputError for a device that is not there,
// with `why_none` as the reason if that is given.
Devices parse_devices(std::string_view text, int visible_gpus, std::string_view why_none = "");

// Set, it leaves only eager paths with stock operators. A kernel that crashes takes the process's
// CUDA context with it, so no check can get past one.
constexpr const char* kPlainGpuVariable = "SHAHMAT_PLAIN_GPU";

}  // namespace shahmat
