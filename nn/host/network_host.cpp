#include "nn/host/network_host.h"

#include "nn/cpu/cpu_evaluators.h"

namespace shahmat {

bool Compute::shares_batches(const NetworkShape& shape) const {
  // A sparse network is faster on one core than the way to a GPU and back. The GPU's arithmetic is
  // allowed on the CPU so that its cost in strength can be measured there.
  return shape.family != Family::Sparse &&
         (has_gpu() || precision == Precision::Fp16 || precision == Precision::Bf16);
}

Compute Compute::first_device_alone() const {
  Compute alone = *this;
  alone.devices.resize(1);
  return alone;
}

DeviceOptions Compute::device_options(size_t batch_size) const {
  return {
      .paths = paths_from(precision),
      .batch_size = batch_size,
      .reference = [](const Network& network) { return cpu_evaluators(network, Precision::Fp32); },
      .wrap_lane = wrap_lane};
}

EvaluatorFactory NetworkHost::load(const Network& network) {
  if (!compute_.shares_batches(network.shape)) {
    on_devices_.reset();
    return cpu_evaluators(network, compute_.precision);
  }
  if (compute_.simulated) return queue_evaluators({compute_.simulated(batch_size_)}, threads_);
  if (on_devices_ && on_devices_->shape() == network.shape) {
    on_devices_->swap_weights(network);
  } else {
    on_devices_.reset();
    on_devices_ = std::make_unique<DeviceNetwork>(network, compute_.devices,
                                                  compute_.device_options(batch_size_), notify_);
    uptime_.restart();
  }
  return queue_evaluators(on_devices_->queues(), threads_);
}

std::vector<DeviceReport> NetworkHost::reports() const {
  std::vector<DeviceReport> all;
  for (size_t i = 0; on_devices_ && i < compute_.devices.size(); ++i) {
    const DeviceTotals totals = on_devices_->queues()[i]->totals();
    all.push_back({compute_.devices[i].name(), on_devices_->verdicts()[i].path.name(), totals,
                   static_cast<double>(totals.evaluations) / std::max(uptime_.seconds(), 1e-3)});
  }
  return all;
}

}  // namespace shahmat
