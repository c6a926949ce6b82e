#include "nn/cuda/device_path.h"

#include "base/host/process.h"
#include "base/text.h"
#include "nn/models/model.h"
#include "nn/torch/transfers.h"

namespace shahmat {

std::string DevicePath::name() const {
  const char* plain = kernels ? "our kernels" : "stock operators";
  return concat(graphs ? "" : "eager ", name_of(precision), " with ", graphs ? "graphs and " : "",
                fused ? "fused kernels" : plain);
}

std::vector<DevicePath> paths_from(Precision precision) {
  std::vector precisions{precision == Precision::Auto ? Precision::Fp16 : precision};
  if (precision != Precision::Fp32) precisions.push_back(Precision::Fp32);
  const bool only_plain = !environment_variable(kPlainGpuVariable).empty();
  std::vector<DevicePath> paths;
  for (const Precision each : precisions) {
    if (!only_plain && each == Precision::Fp16)
      paths.insert(paths.end(), {{each, true, true, true}, {each, false, true, true}});
    if (!only_plain)
      paths.insert(paths.end(), {{each, true, true}, {each, false, true}, {each, true, false}});
    paths.push_back({each, false, false});
  }
  return paths;
}

std::vector<DevicePath> paths_for(const Architecture& shape, Device device,
                                  const std::vector<DevicePath>& wanted) {
  const FamilyModel& model = model_of(*shape.family);
  std::vector<DevicePath> paths;
  for (DevicePath path : wanted) {
    path.kernels = path.kernels && (model.fast_path || !model.gpu_operators.empty());
    path.fused = path.fused && path.precision == Precision::Fp16 &&
                 has_warps(torch_device(device)) && model.can_fuse && model.can_fuse(shape);
    if (std::ranges::count(paths, path) == 0) paths.push_back(path);
  }
  return paths;
}

size_t batch_that_fits(const Architecture& shape, Precision precision, size_t lanes, size_t wanted,
                       size_t free_bytes) {
  // In fp32: the newest, the next while it arrives, and those for retries.
  constexpr size_t kExactCopies = 3;
  const size_t weights = weight_count(shape);
  const size_t number = precision == Precision::Fp32 ? 4 : 2;
  const auto& activations = model_of(*shape.family).activations;
  const size_t position = activations ? activations(shape) : 0;
  const auto needed = [&](size_t batch) {
    return kExactCopies * 4 * weights + lanes * number * (weights + batch * position);
  };
  while (wanted > 1 && needed(wanted) > free_bytes / 5 * 4) wanted /= 2;
  return wanted;
}

}  // namespace shahmat
