#pragma once

#include "base/files.h"
#include "benchmarks/gpu/report.h"
#include "nn/families/pieces/pieces_family.h"
#include "nn/families/resnet/resnet_family.h"
#include "nn/families/sparse/sparse_family.h"
#include "nn/families/transformer/transformer_family.h"
#include "nn/torch/device.h"

namespace shahmat::gpu_check {

inline Architecture resnet_of(int blocks, int width, int se_width) {
  return Architecture(resnet_family(),
                      {{"blocks", blocks}, {"width", width}, {"se_width", se_width}});
}

inline Architecture pieces_of(int layers, int width, int move_units) {
  return Architecture(
      pieces_family(),
      {{"layers", layers}, {"width", width}, {"move_units", move_units}, {"sparse_width", 128}});
}

struct Setup {
  std::string device_flag;
  Devices devices;
  int threads = 1;
  std::string lc0;  // a program, or empty

  bool on_gpu() const { return devices[0].is_gpu(); }
  bool lacks(Precision precision) const {
    return precision == Precision::Bf16 && on_gpu() && !is_ampere_or_later(devices[0]);
  }
  // On the CPU everything is small: there the check only proves that it works.
  Architecture shape() const {
    if (on_gpu()) return resnet_of(6, 64, 8);
    return Architecture(resnet_family(), {{"blocks", 1},
                                          {"width", 16},
                                          {"se_width", 4},
                                          {"head_width", 16},
                                          {"value_channels", 4},
                                          {"moves_left_channels", 2}});
  }
  // As in the preset `warm`.
  Architecture pieces() const {
    return Architecture(pieces_family(), {{"width", on_gpu() ? 64 : 16},
                                          {"layers", on_gpu() ? 4 : 1},
                                          {"sparse_width", on_gpu() ? 128 : 64}});
  }
  Architecture transformer() const {
    return Architecture(transformer_family(), {{"width", on_gpu() ? 128 : 16},
                                               {"layers", on_gpu() ? 4 : 1},
                                               {"dense_width", 8},
                                               {"head_width", 16},
                                               {"smolgen_size", 8}});
  }
  size_t batch() const { return on_gpu() ? 1024 : 32; }
  // As in the presets.
  size_t batch(const Architecture& of) const {
    return on_gpu() && of.family == &pieces_family() ? 2048 : batch();
  }
};

// All that the usual shape lacks: padded widths, Mish, no SE, a dense policy head.
inline const Architecture kOddShape(resnet_family(), {{"blocks", 1},
                                                      {"width", 24},
                                                      {"se_width", 0},
                                                      {"activation", 1},
                                                      {"head_width", 20},
                                                      {"value_channels", 5},
                                                      {"moves_left_width", 10},
                                                      {"moves_left_channels", 3},
                                                      {"policy_channels", 2}});

// With the usual ones, these meet every fused kernel, padded and not.
inline std::vector<Architecture> other_fused_shapes() {
  return {resnet_of(2, 128, 32), resnet_of(1, 160, 20),
          Architecture(pieces_family(), {{"width", 96}, {"layers", 2}, {"move_units", 48}})};
}

// The parts. Each runs in a process of its own.
void check_outputs(const Setup& setup, Report& report);
void compare_paths(const Setup& setup, Report& report);
void measure_speeds(const Setup& setup, Report& report);
void measure_latency(const Setup& setup, Report& report);
void check_training(const Setup& setup, Report& report);
void check_memory_limit(const Setup& setup, Report& report);
// A rank on each GPU, or two on the CPU.
void check_ranks(const Setup& setup, Report& report);
// For compute-sanitizer: each kernel in each type, on tensors of exact sizes and with no graphs.
void run_kernels(const Setup& setup, Report& report);
// Those of them that use shared memory, and none of cuBLAS's.
void run_sharing_kernels(const Setup& setup, Report& report);
void sweep_settings(const Setup& setup, Report& report);

// The process of one of check_ranks()'s ranks but the first.
void serve_as_rank(const Setup& setup, int rank, const fs::path& meeting);

}  // namespace shahmat::gpu_check
