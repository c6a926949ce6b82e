#include "tests/nn/warp/emulated_gpu.h"

#include <utility>

#include "nn/families/pieces/kernels/warp_attention.h"
#include "nn/families/pieces/kernels/whole_network.h"
#include "nn/families/resnet/kernels/finish_block.h"
#include "nn/families/resnet/kernels/tower.h"

namespace shahmat::warp {
namespace {

std::mutex one_launch;  // lanes have threads of their own
Counts counted;
uint64_t launches = 0;

template <typename... Kernels>
void stand_in_for() {
  ((stand_in<Kernels> =
        [](const Kernels& kernel) {
          const std::scoped_lock lock(one_launch);
          emulate(kernel.grid(), [&] { run_thread(kernel); }, ++launches, counted);
        }),
   ...);
}

}  // namespace

EmulatedGpu::EmulatedGpu() {
  stand_in_for<kernels::Tower<kernels::kPartWidth>, kernels::Tower<kernels::kWidestTower>,
               kernels::FinishBlock, pieces::kernels::WholeNetwork<pieces::kernels::kNarrowest>,
               pieces::kernels::WholeNetwork<pieces::kernels::kWidest>,
               pieces::kernels::WarpAttention, pieces::kernels::BackThroughWarpAttention>();
  has_stand_ins = true;
  launches = 0;
  counted = {};
}

EmulatedGpu::~EmulatedGpu() { has_stand_ins = false; }

Counts EmulatedGpu::take_counts() {
  const std::scoped_lock lock(one_launch);
  return std::exchange(counted, {});
}

}  // namespace shahmat::warp
