#include "nn/host/compute_choice.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/files.h"
#include "base/report/figures.h"

namespace shahmat {

Compute choose_compute(const std::string& device, const std::string& precision,
                       const Notify& notify) {
  Compute compute{backend().choose_devices(device), parse_precision(precision)};
  const bool on_gpu = compute.has_gpu();
  if (on_gpu && compute.precision == Precision::Int16)
    throw InputError("--precision int16 needs --device cpu: a GPU takes fp16, bf16 or fp32");
  // Only where there is a choice to be surprised by.
  if (device == "auto" && (on_gpu || fs::exists("/dev/nvidiactl"))) {
    const char* reason =
        backend().lack_of_cuda().empty() ? ": no GPU is visible" : ": this build has no CUDA";
    notify(concat("device auto chose ", backend().describe(compute.devices), on_gpu ? "" : reason));
  }
  return compute;
}

std::string device_text(const std::vector<DeviceReport>& devices) {
  std::string text;
  for (const DeviceReport& device : devices) {
    text += fmt::format(" | {} {} evals/s, batches {:.0f}% full", device.name,
                        short_count(device.evaluations_per_second), 100 * device.totals.fill());
    if (device.totals.retried > 0) text += concat(", ", device.totals.retried, " retried in fp32");
  }
  return text;
}

}  // namespace shahmat
