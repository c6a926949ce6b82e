#include "benchmarks/gpu/rates.h"
#include "benchmarks/gpu/samples.h"
#include "nn/models/torch_evaluator.h"

namespace shahmat::gpu_check {
namespace {

constexpr double kAimShareOfPeak = 0.9;
constexpr double kAimTimesEager = 2;
constexpr double kSpeedSeconds = 2;

std::string beside_aim(double ratio, double aim) {
  return figure(ratio) + (ratio >= aim ? "" : " (below the aim of " + figure(aim) + ")");
}

// As anyone would write it, but with cuDNN's best plans and as many batches in flight as we have.
double eager_rate(const Setup& setup, const Network& network) {
  const TimedPlans timed(setup.devices[0]);
  return evaluator_throughput(
      torch_evaluators(network, setup.devices[0], setup.batch(network.shape), Precision::Fp16),
      {kLanesPerDevice, setup.on_gpu() ? kSpeedSeconds : 0.1});
}

void measure(const Setup& setup, const Architecture& shape) {
  const Network network = random_network(shape, 1);
  const auto [path, peak, selfplay] = evaluation_rates(
      setup, network, {paths_from(Precision::Auto), setup.batch(shape), reference_evaluators},
      2 * kSpeedSeconds);
  const double eager = eager_rate(setup, network);
  const double each = selfplay.evaluations / static_cast<double>(setup.devices.size());
  Report::row({short_name(shape), path.name(), figure(peak), figure(selfplay.evaluations),
               beside_aim(selfplay.evaluations / peak, kAimShareOfPeak), figure(eager),
               beside_aim(each / eager, kAimTimesEager)});
}

}  // namespace

void measure_speeds(const Setup& setup, Report& report) {
  report.begin_table({"Evaluations a second", "Path", "Peak", "Self-play", "Share of peak",
                      "Eager LibTorch", "Times eager"});
  std::vector<Architecture> shapes = measured_shapes(setup);
  for (const Architecture& shape : shapes)
    report.attempt(short_name(shape), [&] { measure(setup, shape); });

  report.begin_table({"Training, samples a second", "Eager", "As a run does"});
  shapes.insert(shapes.begin(), Architecture(sparse_family()));
  for (const Architecture& shape : shapes) {
    report.attempt(short_name(shape), [&] {
      const auto [eager, chosen] = training_rates(
          setup, random_network(shape, 1),
          {.operators = Operators::ForAGpu, .muon = shape.family == &pieces_family()},
          setup.batch(shape), kSpeedSeconds / 2);
      Report::row({short_name(shape), figure(eager), figure(chosen)});
    });
  }
}

}  // namespace shahmat::gpu_check
