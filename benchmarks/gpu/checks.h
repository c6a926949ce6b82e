#pragma once

#include "base/files.h"
#include "benchmarks/gpu/report.h"
#include "nn/network/network.h"
#include "nn/network/precision.h"
#include "nn/torch/device.h"

namespace shahmat::gpu_check {

struct Setup {
  std::string device_flag;
  Devices devices;
  int threads = 1;

  bool on_gpu() const { return devices[0].is_gpu(); }
  bool lacks(Precision precision) const {
    return precision == Precision::Bf16 && on_gpu() && !has_fast_bf16(devices[0]);
  }
  // On the CPU everything is small: there the check only proves that it works.
  NetworkShape shape() const {
    return on_gpu() ? NetworkShape{Family::Resnet, 64, 6, 8, 128}
                    : NetworkShape{Family::Resnet, 16, 1, 4, 16, 4, 2};
  }
  size_t batch() const { return on_gpu() ? 1024 : 32; }
};

// All that the usual shape lacks: padded widths, Mish, no SE, a dense policy head.
constexpr NetworkShape kOddShape{Family::Resnet, 24, 1, 0, 20, 5, 3, 10, 2, true};

// The parts. Each runs in a process of its own.
void check_outputs(const Setup& setup, Report& report);
void measure_speeds(const Setup& setup, Report& report);
void check_training(const Setup& setup, Report& report);
void check_memory_limit(const Setup& setup, Report& report);
// A rank on each GPU, or two on the CPU.
void check_ranks(const Setup& setup, Report& report);
// For compute-sanitizer: each kernel in each type, on tensors of exact sizes and with no graphs.
void run_kernels(const Setup& setup, Report& report);
void sweep_settings(const Setup& setup, Report& report);

// The process of one of check_ranks()'s ranks but the first.
void serve_as_rank(const Setup& setup, int rank, const fs::path& meeting);

}  // namespace shahmat::gpu_check
