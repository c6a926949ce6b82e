// What the device itself can do by each path: its lanes repeat batches that are written already.
#include <deque>

#include "base/stopwatch.h"
#include "base/threads.h"
#include "benchmarks/gpu/arithmetic.h"
#include "benchmarks/gpu/lc0_peer.h"
#include "benchmarks/gpu/samples.h"
#include "nn/cuda/device_lane.h"
#include "nn/models/model.h"
#include "nn/probe/lane_trial.h"
#include "nn/probe/probe.h"

namespace shahmat::gpu_check {
namespace {

double device_rate(const Setup& setup, const Network& network, const DevicePath& path) {
  const double seconds = setup.on_gpu() ? 0.5 : 0.05;
  const Device device = setup.devices[0];
  const auto weights = std::make_shared<NewestWeights>();
  make_stream(device)->run([&] { weights->store(uploader_for(network, path)(device)); });
  const ProbePositions positions(setup.on_gpu() ? 509 : 31);
  std::deque<DeviceLane> lanes;
  for (size_t i = 0; i < kLanesPerDevice; ++i)
    lanes.emplace_back(device, encoder_for(network.shape, path.operators()), weights, path,
                       std::vector{setup.batch(network.shape)});

  std::vector<size_t> rows;
  rows.reserve(lanes.size());
  for (DeviceLane& lane : lanes)
    rows.push_back(
        fill_lane(lane, positions.leaves(), 100 * rows.size(), setup.batch(network.shape)));
  std::atomic<size_t> evaluations = 0;
  const auto rate_over = [&](double period) {
    evaluations = 0;
    std::atomic<bool> failed = false;
    const Stopwatch clock;
    run_in_parallel(kLanesPerDevice, failed, [&](int lane) {
      for (; !failed && clock.seconds() < period; evaluations += rows[lane])
        lanes[lane].run(rows[lane]);
    });
    return static_cast<double>(evaluations) / clock.seconds();
  };
  rate_over(seconds / 5);
  return rate_over(seconds);
}

std::vector<Architecture> compared_shapes(const Setup& setup) {
  if (!setup.on_gpu()) return {setup.pieces(), setup.shape()};
  return {setup.pieces(), pieces_of(8, 128, 48),  pieces_of(16, 128, 64), pieces_of(12, 256, 64),
          setup.shape(),  resnet_of(10, 128, 32), resnet_of(20, 256, 32)};
}

void compare(const Setup& setup, const Architecture& shape, double limit, Report& report) {
  const Network network = probe_network(shape);
  const auto paths = paths_for(shape, setup.devices[0], paths_from(Precision::Fp16));
  const double plain =
      device_rate(setup, network, *std::ranges::find(paths, false, &DevicePath::fused));
  const double fused = paths[0].fused ? device_rate(setup, network, paths[0]) : 0;
  double peer = 0;
  if (!setup.lc0.empty() && shape.family == &resnet_family()) {
    report.attempt("Lc0 on " + short_name(shape), [&] {
      peer = lc0_rate(setup, network, 40 + static_cast<size_t>(plain) / setup.batch());
    });
  }

  const auto with_share = [&](double rate) {
    return rate > 0
               ? concat(figure(rate), " (", figure(100 * rate * operations_of(shape) / limit), "%)")
               : "";
  };
  Report::row({short_name(shape), figure(operations_of(shape) / 1e6), with_share(plain),
               with_share(fused), fused > 0 ? figure(fused / plain) : "not on this device",
               with_share(peer), peer > 0 ? figure(std::max(fused, plain) / peer) : ""});
}

}  // namespace

void compare_paths(const Setup& setup, Report& report) {
  const double limit = measured_limit(setup);
  report.begin_table({concat("Evaluations a second (share of ", figure(limit / 1e12), " TFLOP/s)"),
                      "MFLOP each", "Plain", "Fused", "Times plain", "Lc0", "Times Lc0"});
  for (const Architecture& shape : compared_shapes(setup))
    report.attempt(short_name(shape), [&] { compare(setup, shape, limit, report); });
}

}  // namespace shahmat::gpu_check
