#pragma once

#include <mutex>

#include "nn/device.h"
#include "nn/precision.h"

namespace shahmat {

// As parse_devices(), for this computer, with LibTorch set up for them.
Devices choose_devices(std::string_view text);

// With each GPU's model.
std::string describe(const Devices& devices);
// From compute capability 8.0, tensor cores have bf16, and all that the fused kernels use.
bool is_ampere_or_later(Device device);

// The bytes that nobody has taken. On the CPU there is no limit.
size_t free_memory(Device device);

int gpu_count();
bool built_with_cuda();
constexpr const char* kNoCuda =
    "this build has no CUDA. Build one with ./run --variant cuda13 build (or cuda12)";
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
