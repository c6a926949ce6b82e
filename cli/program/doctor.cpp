#include <fmt/format.h>
#include <unistd.h>

#include "base/host/process.h"
#include "base/host/system.h"
#include "base/version/version.h"
#include "cli/program/commands.h"
#include "engine/tablebase/tablebase.h"
#include "nn/cpu/simd.h"
#include "nn/torch/device.h"
#include "training/libtorch/device_check.h"
#include "training/run/run_settings.h"

namespace shahmat::cli {
namespace {

std::string gpu_text() {
  if (gpu_count() > 0)
    return concat(gpu_count(), " visible; a new run has the preset ", kGpuPreset);
  if (built_with_cuda())
    return "none visible, though this build has CUDA: check nvidia-smi and CUDA_VISIBLE_DEVICES";
  if (fs::exists("/proc/driver/nvidia/version"))
    return "there is an NVIDIA driver, but this build has no CUDA: ./run --variant auto build";
  return "none; a new run trains on the CPU";
}

std::string program_text(const std::string& name, std::string_view advice) {
  const std::string path = find_program(name);
  return path.empty() ? concat("missing: ", advice) : path;
}

std::string size_text(double bytes, double wanted, std::string_view advice) {
  return fmt::format("{:.1f} GB{}", bytes / 1e9,
                     bytes < wanted ? concat(", which is little: ", advice) : "");
}

void row(std::string_view name, const std::string& text) { print_row(name, text, 11); }

int run_doctor(const ComputeFlags& flags) {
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
  row("builtin", describe(open_network(std::string(kBuiltinNetwork), note).shape));
  row("stockfish",
      program_text("stockfish",
                   "it anchors ratings, and some tests need it (apt install stockfish)"));
  const std::string no_tables = Tablebase::why_unavailable();
  row("syzygy", no_tables.empty() ? "Fathom is installed" : "missing: " + no_tables);
  row("slurm", program_text("sbatch", "only the cluster commands need it"));
  row("tensorboard",
      program_text("tensorboard",
                   "it plots a run's metrics/; after ./run test, ./run exec tensorboard has one"));
  if (!compute.shares_batches(RunConfig(Settings::of_preset(kDeepPreset)).shape)) return 0;
  row("checking", describe(compute.devices));
  bool usable = true;
  for (const Device device : compute.devices) {
    const auto say = [&](const std::string& text) { row(device.name(), text); };
    usable = check_device(compute, device, say) && usable;
  }
  return usable ? 0 : 1;
}

}  // namespace

void declare_doctor(CLI::App& app) {
  const auto [command, flags] = add_command(
      app, "doctor", "Say what this computer has, and check its GPUs", run_doctor, {"doctor"});
  command.add_option("--device", flags.device, "auto, cpu, cuda or cuda:N,N,...");
  command.add_option("--precision", flags.precision, "To check: auto, fp32, fp16 or bf16");
}

}  // namespace shahmat::cli
