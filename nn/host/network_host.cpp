#include "nn/host/network_host.h"

namespace shahmat {

EvaluatorFactory evaluators_on_cpu(const Network& network, Precision precision) {
  return network.shape.family->cpu_evaluators ? cpu_evaluators(network, precision)
                                              : backend().model_evaluators(network);
}

EvaluatorFactory exact_evaluators(const Network& network) {
  return network.shape.family->cpu_has_fp32 ? cpu_evaluators(network, Precision::Fp32)
                                            : backend().model_evaluators(network);
}

bool Compute::shares_batches(const Architecture& shape) const {
  // The GPU's arithmetic is allowed on the CPU so that its cost in strength can be measured there.
  return shape.family->gains_from_a_gpu &&
         (has_gpu() || precision == Precision::Fp16 || precision == Precision::Bf16);
}

Compute Compute::first_device_alone() const {
  Compute alone = *this;
  alone.devices.resize(1);
  return alone;
}

Compute Compute::on_a_clock() const {
  Compute hurried = *this;
  hurried.waiting = Waiting::Polls;
  return hurried;
}

int games_rated_at_once(const Compute& compute, const Architecture& shape, int games, int threads) {
  constexpr int kMostOnADevice = 1024;
  return compute.wants_many_games(shape) ? std::min(games + games % 2, kMostOnADevice) : threads;
}

EvaluatorFactory NetworkHost::load(const Network& network) {
  if (!compute_.shares_batches(network.shape)) {
    on_devices_.reset();
    return evaluators_on_cpu(network, compute_.precision);
  }
  if (on_devices_ && placed_shape_ == network.shape) {
    on_devices_->swap_weights(network);
  } else {
    on_devices_.reset();
    on_devices_ = backend().place(network, compute_, batch_size_, notify_);
    placed_shape_ = network.shape;
    uptime_.restart();
  }
  return queue_evaluators(on_devices_->queues(), threads_);
}

std::vector<DeviceReport> NetworkHost::reports() const {
  std::vector<DeviceReport> all;
  for (size_t i = 0; on_devices_ && i < compute_.devices.size(); ++i) {
    const DeviceTotals totals = on_devices_->queues()[i]->totals();
    all.push_back({compute_.devices[i].name(), on_devices_->path_name(i), totals,
                   static_cast<double>(totals.evaluations) / std::max(uptime_.seconds(), 1e-3)});
  }
  return all;
}

}  // namespace shahmat
