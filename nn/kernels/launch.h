#pragma once

#include <cstdint>

// A fused kernel is a struct of its arguments, with a grid(), and a function run_thread() of it.
namespace shahmat::warp {

// What a block can have on the cards that have least, those of compute capability 8.6 and 8.9.
constexpr uint32_t kMostSharedBytes = 99 << 10;

struct Grid {
  uint32_t blocks, warps, shared_bytes;
};

// On the current stream of the current GPU. Only a build with CUDA has it.
template <typename Kernel>
void launch_on_gpu(const Kernel& kernel);

// The CPU has no warps. Tests that emulate them set these.
inline bool has_stand_ins = false;
template <typename Kernel>
inline void (*stand_in)(const Kernel&) = nullptr;

template <typename Kernel>
void launch(const Kernel& kernel, [[maybe_unused]] bool on_gpu) {
#ifdef SHAHMAT_CUDA
  if (on_gpu) {
    launch_on_gpu(kernel);
    return;
  }
#endif
  stand_in<Kernel>(kernel);
}

}  // namespace shahmat::warp
