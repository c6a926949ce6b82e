#pragma once

// Which element of a matrix each lane holds, as the PTX manual gives it under "Matrix Fragments for
// mma.m16n8k16 with floating point type" and "ldmatrix". cutlass_layouts.cu holds them to
// CUTLASS's.
namespace shahmat::warp {

struct Element {
  int row, column;
};

// Halves 0 to 7 of A, which is 16x16.
constexpr Element left_element(int lane, int i) {
  return {lane / 4 + (i % 4 < 2 ? 0 : 8), lane % 4 * 2 + i % 2 + (i < 4 ? 0 : 8)};
}
// Halves 0 to 3 of B, which is 16x8.
constexpr Element right_element(int lane, int i) {
  return {lane % 4 * 2 + i % 2 + (i < 2 ? 0 : 8), lane / 4};
}
// Floats 0 to 3 of C and D, which are 16x8.
constexpr Element sum_element(int lane, int i) {
  return {lane / 4 + (i < 2 ? 0 : 8), lane % 4 * 2 + i % 2};
}
// Words 0 to 3 of ldmatrix.x4. The row is the lane that names it, and the column is in words.
constexpr Element loaded_element(int lane, int i) { return {8 * i + lane / 4, lane % 4}; }

}  // namespace shahmat::warp
