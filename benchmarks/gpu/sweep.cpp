// One change at a time from the defaults, which each table's first row has.
#include "benchmarks/gpu/rates.h"
#include "benchmarks/gpu/samples.h"

namespace shahmat::gpu_check {
namespace {

constexpr double kSweepSeconds = 2;

void sweep_evaluation(const Setup& setup, const Network& network, Report& report) {
  const size_t batch = setup.batch(network.shape);
  const DevicePath usual = fastest_path(network.shape, setup.devices[0]);
  report.begin_table({short_name(network.shape) + ", evaluations a second", "Batch", "Lanes",
                      "Peak", "Self-play"});
  for (const DeviceOptions& options : std::vector<DeviceOptions>{
           {{usual}, batch},
           {{usual}, batch / 4},
           {{usual}, batch / 2},
           {{usual}, batch * 2},
           {{usual}, batch * 4},
           {.paths = {usual}, .batch_size = batch, .lanes = kLanesPerDevice - 1},
           {.paths = {usual}, .batch_size = batch, .lanes = kLanesPerDevice + 1},
           {{DevicePath()}, batch},
           {{DevicePath{Precision::Bf16}}, batch},
           {{DevicePath{Precision::Fp32}}, batch},
           {{DevicePath{.graphs = false, .fused = true}}, batch},
           {{DevicePath{.kernels = false}}, batch}}) {
    if (setup.lacks(options.paths[0].precision)) continue;
    report.attempt(options.paths[0].name(), [&] {
      const auto [path, peak, selfplay] = evaluation_rates(setup, network, options, kSweepSeconds);
      Report::row({path.name(), concat(options.batch_size), concat(options.lanes), figure(peak),
                   figure(selfplay.evaluations)});
    });
  }
}

void sweep_training(const Setup& setup, const Network& network, Report& report) {
  const size_t batch = setup.batch(network.shape);
  const TrainerOptions usual{.precision = Precision::Fp16};
  report.begin_table({short_name(network.shape) + ", training", "Batch", "Samples a second"});
  for (const auto& row : std::vector<std::pair<TrainerOptions, size_t>>{
           {usual, batch},
           {usual, batch / 2},
           {usual, batch * 2},
           {usual, batch * 4},
           {{.precision = Precision::Bf16}, batch},
           {{.precision = Precision::Fp32}, batch},
           {{.precision = Precision::Fp16, .muon = true}, batch}}) {
    const TrainerOptions& options = row.first;
    if (setup.lacks(options.precision)) continue;
    const std::string name =
        concat(name_of(options.precision), options.muon ? ", Muon" : ", AdamW");
    report.attempt(name, [&] {
      Report::row(
          {name, concat(row.second),
           figure(training_rates(setup, network, options, row.second, kSweepSeconds).chosen)});
    });
  }
}

}  // namespace

void sweep_settings(const Setup& setup, Report& report) {
  for (const Architecture& shape : measured_shapes(setup)) {
    const Network network = random_network(shape, 1);
    sweep_evaluation(setup, network, report);
    sweep_training(setup, network, report);
  }
}

}  // namespace shahmat::gpu_check
