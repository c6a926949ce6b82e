#include <fmt/format.h>
#include <unistd.h>

#include <iostream>

#include "base/process.h"
#include "base/system.h"
#include "cli/compute.h"
#include "cli/networks/open_network.h"
#include "cli/version.h"
#include "engine/tablebase/tablebase.h"
#include "nn/cpu/simd.h"
#include "nn/families/resnet/resnet_family.h"
#include "nn/families/sparse/sparse_family.h"
#include "training/config/run_config.h"
#include "training/step/training_check.h"

namespace shahmat::cli {
namespace {

std::string gpu_text() {
  if (gpu_count() > 0) return concat(gpu_count(), " visible; a new run trains a resnet");
  if (built_with_cuda())
    return "none visible, though this build has CUDA: check nvidia-smi and CUDA_VISIBLE_DEVICES";
  if (fs::exists("/proc/driver/nvidia/version"))
    return "there is an NVIDIA driver, but this build has no CUDA: ./run --variant auto build";
  return "none; a new run trains the sparse network on the CPU";
}

std::string program_text(const std::string& name, std::string_view advice) {
  const std::string path = find_program(name);
  return path.empty() ? concat("missing: ", advice) : path;
}

std::string size_text(double bytes, double wanted, std::string_view advice) {
  return fmt::format("{:.1f} GB{}", bytes / 1e9,
                     bytes < wanted ? concat(", which is little: ", advice) : "");
}

void row(std::string_view name, const std::string& text) {
  std::cout << fmt::format("{:<11} {}\n", name, text) << std::flush;
}

// The checks that a default run makes at its start. False if the device has no path that is right.
bool check_device(const Compute& compute, Device device) {
  const Notify say = [&](const std::string& text) { row(device.name(), text); };
  Settings settings;
  settings.apply_preset_or_file("resnet");
  const RunConfig config(settings);
  try {
    const size_t batch = engine_batch_size(compute, config.selfplay_batch);
    const auto [path, error] =
        DeviceNetwork(random_network(config.shape, 1), {device}, compute.device_options(batch), say)
            .verdicts()[0];
    say(fmt::format("evaluates in {}, within {:.2g} of the CPU", path.name(), error));
    const TrainerOptions wanted{.precision = compute.precision, .operators = Operators::ForAGpu};
    for (const Architecture& shape : {config.shape, Architecture(sparse_family())}) {
      const TrainingVerdict verdict =
          check_training(shape, wanted, device, trainers_on(device), say);
      say(fmt::format("trains a {} network in {}, within {:.2g} of the CPU's gradient",
                      shape.family->name, training_path_name(*shape.family, verdict.options),
                      verdict.error));
    }
    return true;
  } catch (const Error& error) {
    say(error.what());
    return false;
  }
}

}  // namespace

int doctor(const Flags& flags) {
  Console console;
  const Compute compute = choose_compute(flags.device, flags.precision, [](const std::string&) {});
  row("version", program_version());
  row("cores", concat(granted_cores()));
  row("simd", simd_target_name());
  row("memory", size_text(static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)), 2e9,
                          "lower window.max"));
  row("free disk",
      size_text(static_cast<double>(fs::space(".").available), 10e9, "lower run.disk_gb"));
  row("libtorch", concat(libtorch_version(), built_with_cuda() ? " with CUDA" : " for the CPU"));
  row("gpus", gpu_text());
  row("builtin", describe(open_network(std::string(kBuiltinNetwork), console.notifier()).shape));
  row("stockfish",
      program_text("stockfish",
                   "it anchors ratings, and some tests need it (apt install stockfish)"));
  const std::string no_tables = Tablebase::why_unavailable();
  row("syzygy", no_tables.empty() ? "Fathom is installed" : "missing: " + no_tables);
  row("slurm", program_text("sbatch", "only the cluster commands need it"));
  row("tensorboard",
      program_text("tensorboard",
                   "it plots a run's metrics/; after ./run test, ./run exec tensorboard has one"));
  if (!compute.shares_batches(Architecture(resnet_family()))) return 0;
  row("checking", describe(compute.devices));
  bool usable = true;
  for (const Device device : compute.devices) usable = check_device(compute, device) && usable;
  return usable ? 0 : 1;
}

}  // namespace shahmat::cli
