#include "nn/device.h"

#include <algorithm>

#include "base/error.h"

namespace shahmat {
namespace {

std::string why_not_more(int visible_gpus) {
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  return concat(visible_gpus, visible_gpus == 1 ? " GPU is" : " GPUs are",
                " visible, numbered from 0",
                chosen == nullptr ? "" : " (CUDA_VISIBLE_DEVICES is " + in_quotes(chosen) + ")");
}

}  // namespace

std::string Device::name() const { return is_gpu() ? concat("cuda:", gpu) : "cpu"; }

Devices parse_devices(std::string_view text, int visible_gpus, std::string_view why_none) {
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
      throw InputError("there is no device ", device.name(), ": ",
                       why_none.empty() ? why_not_more(visible_gpus) : why_none);
  }
  return devices;
}

}  // namespace shahmat
