// The emulator's fragment layouts against those that CUTLASS gives for the same instructions.
#include <cstdio>
#include <cute/tensor.hpp>

#include "tests/nn/warp/layouts.h"

namespace {

using namespace shahmat::warp;
using Product = cute::MMA_Traits<cute::SM80_16x8x16_F32F16F16F32_TN>;
using Load = cute::Copy_Traits<cute::SM75_U32x4_LDSM_N>;

// CUTLASS numbers the elements of A and C down the columns, those of B along the rows, and what is
// loaded in bits.
bool agrees(int lane, int i) {
  const auto place = [](Element at, int row_step, int column_step) {
    return at.row * row_step + at.column * column_step;
  };
  if (Product::ALayout{}(lane, i) != place(left_element(lane, i), 1, 16)) return false;
  if (i >= 4) return true;
  const Element loaded = loaded_element(lane, i);
  return Product::BLayout{}(lane, i) == place(right_element(lane, i), 8, 1) &&
         Product::CLayout{}(lane, i) == place(sum_element(lane, i), 1, 16) &&
         Load::DstLayout{}(lane, 32 * i) == Load::SrcLayout{}(loaded.row, 32 * loaded.column);
}

}  // namespace

int main() {
  for (int i = 0; i < 32 * 8; ++i) {
    if (agrees(i / 8, i % 8)) continue;
    std::printf("the emulator and CUTLASS differ on element %d of lane %d\n", i % 8, i / 8);
    return 1;
  }
  std::puts("the emulator's layouts are CUTLASS's");
}
