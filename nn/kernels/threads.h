#pragma once

#include <c10/util/BFloat16.h>
#include <c10/util/Half.h>

#include <cstddef>
#include <cstdint>

#include "nn/kernels/device_code.h"

// A plain kernel is a function of one index, for a thread or, if it has a kTeamSize, for a team.
// It is compiled for the GPU and for the CPU, so that tests without a GPU run the same code.
namespace shahmat::kernels {

// A thread moves this many channels at a time, in one wide load or store.
constexpr uint32_t kPack = 8;
template <typename T>
struct alignas(16) Pack {
  T values[kPack];
};

// The threads that share an index, each of which gets what they work out together. On a GPU they
// are kTeamSize of a warp; on the CPU there is only this one.
struct LoneThread {
  static constexpr uint32_t kSize = 1;
  static uint32_t member() { return 0; }
  static float highest(float own) { return own; }
  static float total(float own) { return own; }
  static void sync() {}
};

template <typename Kernel>
concept ForATeam = Kernel::kTeamSize > 1;
// Its team is also given a Scratch, which starts with any contents.
template <typename Kernel>
concept WithScratch = requires { typename Kernel::Scratch; };

// Other threads may add to it too.
SHAHMAT_DEVICE void add_to(float& sum, float term) {
#ifdef __CUDACC__
  atomicAdd(&sum, term);
#else
  sum += term;
#endif
}

// On the current stream of the current GPU. Only a build with CUDA has it.
template <typename Kernel>
void launch_on_gpu(const Kernel& kernel, uint32_t count);

// Runs the kernel for the indices from 0 to count - 1.
template <typename Kernel>
void launch(const Kernel& kernel, uint32_t count, [[maybe_unused]] bool on_gpu) {
#ifdef SHAHMAT_CUDA
  if (on_gpu) {
    launch_on_gpu(kernel, count);
    return;
  }
#endif
  for (uint32_t index = 0; index < count; ++index) {
    if constexpr (WithScratch<Kernel>) {
      typename Kernel::Scratch scratch;
      kernel(index, LoneThread(), scratch);
    } else if constexpr (ForATeam<Kernel>) {
      kernel(index, LoneThread());
    } else {
      kernel(index);
    }
  }
}

}  // namespace shahmat::kernels
