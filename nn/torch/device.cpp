#include "nn/torch/device.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/version.h>

#include <utility>

#ifdef SHAHMAT_CUDA
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#endif

#include "base/error.h"

namespace shahmat {

int gpu_count() { return built_with_cuda() ? at::detail::getCUDAHooks().deviceCount() : 0; }

bool built_with_cuda() {
#ifdef SHAHMAT_CUDA
  return true;
#else
  return false;
#endif
}

std::string libtorch_version() { return TORCH_VERSION; }

Devices choose_devices(std::string_view text) {
  // Asking for the count starts the driver.
  Devices devices =
      parse_devices(text, text == "cpu" ? 0 : gpu_count(), built_with_cuda() ? "" : kNoCuda);
  if (!devices[0].is_gpu()) return devices;
  // LibTorch leaves this to the first tensor, but NCCL's group uses the allocator before there is
  // one.
  at::globalContext().lazyInitDevice(at::kCUDA);
  // Or fp32 would be no more exact than fp16.
  at::globalContext().setAllowTF32CuDNN(false);
  return devices;
}

std::string describe(const Devices& devices) {
  std::string text;
  for (const Device device : devices) {
    text += concat(text.empty() ? "" : ", ", device.name());
#ifdef SHAHMAT_CUDA
    if (device.is_gpu()) text += concat(" (", at::cuda::getDeviceProperties(device.gpu)->name, ")");
#endif
  }
  return text;
}

bool is_ampere_or_later([[maybe_unused]] Device device) {
#ifdef SHAHMAT_CUDA
  return device.is_gpu() && at::cuda::getDeviceProperties(device.gpu)->major >= 8;
#else
  return false;
#endif
}

size_t free_memory([[maybe_unused]] Device device) {
#ifdef SHAHMAT_CUDA
  if (device.is_gpu()) {
    const c10::cuda::CUDAGuard guard(static_cast<c10::DeviceIndex>(device.gpu));
    size_t free = 0;
    size_t total = 0;
    C10_CUDA_CHECK(cudaMemGetInfo(&free, &total));
    return free;
  }
#endif
  return SIZE_MAX;
}

void use_torch_threads(int threads) {
  thread_local int current = 0;
  if (std::exchange(current, threads) == threads) return;
  // Left for later, a thread's first operation would take over another thread's setting.
  at::internal::lazy_init_num_threads();
  at::set_num_threads(threads);
}

std::mutex& capture_mutex() {
  static std::mutex mutex;
  return mutex;
}

TimedPlans::TimedPlans(Device device) {
  if (!device.is_gpu()) return;
  lock_ = std::unique_lock(capture_mutex());
  at::globalContext().setBenchmarkCuDNN(true);
}

TimedPlans::~TimedPlans() {
  if (lock_) at::globalContext().setBenchmarkCuDNN(false);
}

}  // namespace shahmat
