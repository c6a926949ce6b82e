#pragma once

#include <cstdint>

#include "nn/kernels/device_code.h"

// What the fused kernels are written in. Under nvcc each operation is an instruction of compute
// capability 8.0. Otherwise it is only declared, for the emulator of the tests to define.
namespace shahmat::warp {

constexpr uint32_t kLanes = 32;

// Eight halves: what a lane holds of a 16x16 tile, or moves in one access.
struct alignas(16) Words {
  uint32_t at[4];
};
// What a lane holds of the 16x8 sums of a product.
struct alignas(16) Floats {
  float at[4];
};
struct Pair {
  float low, high;
};

}  // namespace shahmat::warp

#ifdef __CUDACC__
#include "nn/kernels/gpu_warp.h"
#else
#include <cmath>
#include <cstddef>
#include <source_location>

namespace shahmat::warp {

using Site = std::source_location;

uint32_t lane();
uint32_t warp_in_block();
uint32_t block();

uint32_t to_halves(float low, float high);
Pair to_floats(uint32_t halves);
inline float fast_exp(float x) { return std::exp(x); }
inline float fast_divide(float a, float b) { return a / b; }
inline float fast_inverse_root(float x) { return 1 / std::sqrt(x); }

void read_global(void* to, const void* from, size_t bytes, Site site);
void write_global(void* to, const void* from, size_t bytes, Site site);
void read_shared(void* to, uint32_t address, size_t bytes, Site site);
void write_shared(uint32_t address, const void* from, size_t bytes, Site site);

// From global memory that no other thread of the launch writes.
template <typename T>
T fetch(const T* from, Site site = Site::current()) {
  T value;
  read_global(&value, from, sizeof(T), site);
  return value;
}
template <typename T>
void put(T* to, const T& value, Site site = Site::current()) {
  write_global(to, &value, sizeof(T), site);
}
// Other threads may add to it too.
inline void add_to(float* sum, float term, Site site = Site::current()) {
  put(sum, fetch(sum, site) + term, site);
}

// Shared memory is addressed in bytes, from 0.
template <typename T>
T load(uint32_t address, Site site = Site::current()) {
  T value;
  read_shared(&value, address, sizeof(T), site);
  return value;
}
template <typename T>
void store(uint32_t address, const T& value, Site site = Site::current()) {
  write_shared(address, &value, sizeof(T), site);
}

// cp.async: it has landed only when this thread has waited.
void copy_async(uint32_t address, const Words* from, Site site = Site::current());
void wait_for_copies();

// The whole warp must make each of these calls together.
// ldmatrix: lanes 8i to 8i + 7 name the rows of the 8x8 matrix that comes as word i.
Words load_matrices(uint32_t row_address, Site site = Site::current());
// mma.m16n8k16: sums += left * right, in fp32.
void multiply(Floats& sums, const Words& left, uint32_t right_first, uint32_t right_second,
              Site site = Site::current());
uint32_t shuffle(uint32_t own, uint32_t from_lane, Site site = Site::current());
float shuffle(float own, uint32_t from_lane, Site site = Site::current());
inline float exchange(float own, uint32_t lane_bits, Site site = Site::current()) {
  return shuffle(own, lane() ^ lane_bits, site);
}
void sync_warp(Site site = Site::current());
void sync_block(Site site = Site::current());

}  // namespace shahmat::warp
#endif
