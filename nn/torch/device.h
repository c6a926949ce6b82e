#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "nn/precision.h"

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
// numbered as CUDA_VISIBLE_DEVICES leaves them. Throws InputError for a device that is not there.
Devices parse_devices(std::string_view text, int visible_gpus);
// The same for this computer, with LibTorch set up for them.
Devices choose_devices(std::string_view text);

// With each GPU's model.
std::string describe(const Devices& devices);
// From compute capability 8.0, tensor cores have bf16, and all that the fused kernels use.
bool is_ampere_or_later(Device device);

// The bytes that nobody has taken. On the CPU there is no limit.
size_t free_memory(Device device);

int gpu_count();
bool built_with_cuda();
std::string libtorch_version();

// How many threads LibTorch uses for the work of the calling thread. Free if unchanged.
void use_torch_threads(int threads);

// A process captures one graph at a time, and meanwhile nobody may wait for a whole GPU.
std::mutex& capture_mutex();

// While it lives, cuDNN times its plans for each shape that it meets, and keeps the fastest for
// this thread; otherwise it guesses. Timing waits for the whole GPU, so this holds capture_mutex().
class TimedPlans {
 public:
  explicit TimedPlans(Device device);
  ~TimedPlans();

 private:
  std::unique_lock<std::mutex> lock_;
};

}  // namespace shahmat
