#include <ATen/ATen.h>

#include <cmath>

#include "benchmarks/gpu/checks.h"
#include "benchmarks/gpu/samples.h"
#include "nn/cuda/device_network.h"
#include "nn/cuda/stream.h"
#include "nn/probe/lane_trial.h"
#include "nn/probe/probe.h"
#include "nn/torch/transfers.h"

namespace shahmat::gpu_check {
namespace {

constexpr size_t kFewRows = 100;

double error_of(const DeviceNetwork& placed, const ProbePositions& positions,
                const std::vector<Leaf>& expected) {
  double largest = 0;
  for (const auto& queue : placed.queues()) {
    const std::vector<Leaf> seen = positions.evaluated_by(queue_evaluators({queue}, 1));
    largest = std::max(largest, largest_difference(seen, expected));
  }
  return largest;
}

// On the device that retried most, or least.
std::ranges::minmax_result<uint64_t> retries_of(const DeviceNetwork& placed) {
  std::vector<uint64_t> retries;
  for (const auto& queue : placed.queues()) retries.push_back(queue->totals().retried);
  return std::ranges::minmax(retries);
}

// With no fallback, and so few rows that cuDNN does not stop to time its plans.
DeviceNetwork placed_on(const Setup& setup, const Network& network, const DevicePath& path) {
  return {network, setup.devices, {.paths = {path}, .batch_size = kFewRows}, print_note};
}

DeviceNetwork placed_on(const Setup& setup, const Network& network) {
  return placed_on(setup, network, fastest_path(network.shape, setup.devices[0]));
}

void check_start(const Setup& setup, const Architecture& shape, Report& report) {
  Notes notes;
  const DeviceNetwork placed(random_network(shape, 1), setup.devices,
                             {paths_from(Precision::Auto), setup.batch(), reference_evaluators},
                             notes.notify());
  report.holds(concat("a run's own check of ", short_name(shape), " gives up no path"),
               notes.failure.empty(),
               notes.failure.empty() ? placed.verdicts()[0].path.name() : notes.failure);
}

void check_paths(const Setup& setup, const ProbePositions& positions, const Architecture& shape,
                 const std::vector<DevicePath>& wanted, Report& report) {
  const Network network = probe_network(shape);
  const std::vector<Leaf> expected = positions.evaluated_by(reference_evaluators(network));
  for (const DevicePath& path : paths_for(shape, setup.devices[0], wanted)) {
    const std::string check = concat(short_name(shape), " in ", path.name());
    if (setup.lacks(path.precision)) {
      report.skipped(check, "this GPU has no bf16");
      continue;
    }
    report.attempt(check, [&] {
      const DeviceNetwork placed = placed_on(setup, network, path);
      const double error = error_of(placed, positions, expected);
      // A retry would hide a fault of the reduced precision.
      report.at_most(check, retries_of(placed).max == 0 ? error : HUGE_VAL,
                     rounding_bar(path.precision));
    });
  }
}

void check_swap(const Setup& setup, const ProbePositions& positions, Report& report) {
  const Network next = probe_network(setup.shape(), 2);
  const std::vector<Leaf> expected = positions.evaluated_by(reference_evaluators(next));
  DeviceNetwork placed = placed_on(setup, probe_network(setup.shape()));
  const double bar = rounding_bar(Precision::Fp16);
  report.at_least("difference from the next network, before a swap",
                  error_of(placed, positions, expected), 10 * bar);
  placed.swap_weights(next);
  report.at_most("the same, after it", error_of(placed, positions, expected), bar);
}

void check_retry(const Setup& setup, const ProbePositions& positions, Report& report) {
  // The value head's activations pass fp16's largest number, and the next layer scales them back.
  constexpr float kHuge = 1e6F;
  Network network = probe_network(setup.shape());
  for (float& gamma : network.tensor("value.conv.gamma")) gamma *= kHuge;
  for (float& weight : network.tensor("value.hidden.weight")) weight /= kHuge;
  const DeviceNetwork placed = placed_on(setup, network);
  report.at_most("a network that overflows fp16",
                 error_of(placed, positions, positions.evaluated_by(reference_evaluators(network))),
                 rounding_bar(Precision::Fp16));
  report.at_least("its positions retried in fp32", static_cast<double>(retries_of(placed).min), 1);
}

// What a run meets if an operation cannot be captured: the next lane must still get its graphs.
void check_failed_capture(const Setup& setup, const ProbePositions& positions, Report& report) {
  constexpr std::string_view kCheck = "graphs after a capture that failed";
  if (!setup.on_gpu()) {
    report.skipped(kCheck, "needs a GPU");
    return;
  }
  try {
    const at::Tensor number = at::ones({1}, torch_device(setup.devices[0]));
    make_stream(setup.devices[0])->capture([&] { number.item<float>(); });
    report.holds(kCheck, false, "waiting for the GPU did not spoil the capture");
  } catch (const c10::Error&) {
    const Network network = probe_network(setup.shape());
    report.at_most(kCheck,
                   error_of(placed_on(setup, network), positions,
                            positions.evaluated_by(reference_evaluators(network))),
                   rounding_bar(Precision::Fp16));
  }
}

}  // namespace

void check_outputs(const Setup& setup, Report& report) {
  const ProbePositions positions(setup.on_gpu() ? 255 : 63);
  for (const Architecture& shape : {setup.pieces(), setup.shape()})
    report.attempt("a run's own check", [&] { check_start(setup, shape, report); });
  const std::vector<DevicePath> paths{{.fused = true},
                                      {Precision::Fp16},
                                      {Precision::Bf16},
                                      {Precision::Fp32},
                                      {.graphs = false},
                                      {.kernels = false},
                                      {Precision::Fp32, false, false}};
  for (const Architecture& shape : {setup.shape(), kOddShape, setup.pieces(), setup.transformer()})
    check_paths(setup, positions, shape, paths, report);
  for (const Architecture& shape : other_fused_shapes()) {
    if (fastest_path(shape, setup.devices[0]).fused)
      check_paths(setup, positions, shape, {paths[0]}, report);
  }
  report.attempt("a swap of weights", [&] { check_swap(setup, positions, report); });
  report.attempt("an overflow", [&] { check_retry(setup, positions, report); });
  check_failed_capture(setup, positions, report);
}

void check_memory_limit(const Setup& setup, Report& report) {
  if (!setup.on_gpu()) {
    report.skipped("running out of memory", "needs a GPU");
    return;
  }
  constexpr size_t kTooLarge = 16384;  // one layer's activations are then half of the limit
  // The driver still shows its memory as free, so this tries what happens if the estimate is wrong.
  limit_gpu_memory(setup.devices[0], size_t{2} << 30);
  const DeviceNetwork placed(probe_network(resnet_of(1, 512, 8)), {setup.devices[0]},
                             {{DevicePath()}, kTooLarge, reference_evaluators}, print_note);
  report.at_most("batch that fits 2 GB", static_cast<double>(placed.queues()[0]->batch_size()),
                 kTooLarge / 2.0);
  report.at_most("its largest error", placed.verdicts()[0].error, rounding_bar(Precision::Fp16));
}

}  // namespace shahmat::gpu_check
