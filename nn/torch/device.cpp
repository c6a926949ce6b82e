#include "nn/torch/device.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/version.h>

#include <algorithm>

#ifdef SHAHMAT_CUDA
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#endif

#include "base/error.h"

namespace shahmat {

namespace {

std::string why_not_more(int visible_gpus) {
  if (visible_gpus == 0 && !built_with_cuda())
    return "this build has no CUDA. Build one with ./run --variant cuda13 build (or cuda12)";
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  return concat(visible_gpus, visible_gpus == 1 ? " GPU is" : " GPUs are",
                " visible, numbered from 0",
                chosen == nullptr ? "" : " (CUDA_VISIBLE_DEVICES is " + in_quotes(chosen) + ")");
}

}  // namespace

std::string Device::name() const { return is_gpu() ? concat("cuda:", gpu) : "cpu"; }

int gpu_count() { return built_with_cuda() ? at::detail::getCUDAHooks().deviceCount() : 0; }

bool built_with_cuda() {
#ifdef SHAHMAT_CUDA
  return true;
#else
  return false;
#endif
}

std::string libtorch_version() { return TORCH_VERSION; }

Devices parse_devices(std::string_view text, int visible_gpus) {
  if (text == "cpu" || (text == "auto" && visible_gpus == 0)) return {Device{}};
  Devices devices;
  if (text == "auto") {
    for (int gpu = 0; gpu < visible_gpus; ++gpu) devices.push_back({gpu});
    return devices;
  }
  for (std::string_view part : split(text == "cuda" ? "cuda:0" : text, ',')) {
    part = trim(part);
    const bool named = part.starts_with("cuda:");
    const Device device{parse_number<int>(part.substr(named ? 5 : 0)).value_or(-1)};
    if (!device.is_gpu() || (devices.empty() && !named))
      throw InputError("the device ", in_quotes(text), " is not auto, cpu, cuda or cuda:N,N,...");
    if (std::ranges::count(devices, device) > 0)
      throw InputError("the device ", device.name(), " is named twice");
    devices.push_back(device);
  }
  for (const Device device : devices) {
    if (device.gpu >= visible_gpus)
      throw InputError("there is no device ", device.name(), ": ", why_not_more(visible_gpus));
  }
  return devices;
}

Devices choose_devices(std::string_view text) {
  // Asking for the count starts the driver.
  Devices devices = parse_devices(text, text == "cpu" ? 0 : gpu_count());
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
