#pragma once

#include <cuda_fp16.h>

// The operations of warp.h, which includes this under nvcc and describes them.
namespace shahmat::warp {

constexpr uint32_t kWholeWarp = 0xFFFFFFFF;

extern __shared__ Words shared_memory[];

SHAHMAT_DEVICE uint32_t lane() { return threadIdx.x % kLanes; }
// The shuffle tells the compiler that it is uniform, which spares registers.
SHAHMAT_DEVICE uint32_t warp_in_block() { return __shfl_sync(kWholeWarp, threadIdx.x / kLanes, 0); }
SHAHMAT_DEVICE uint32_t block() { return blockIdx.x; }

SHAHMAT_DEVICE uint32_t to_halves(float low, float high) {
  const __half2 halves = __floats2half2_rn(low, high);
  return reinterpret_cast<const uint32_t&>(halves);
}
SHAHMAT_DEVICE Pair to_floats(uint32_t halves) {
  const float2 floats = __half22float2(reinterpret_cast<const __half2&>(halves));
  return {floats.x, floats.y};
}
SHAHMAT_DEVICE float fast_exp(float x) {
  constexpr float kLog2OfE = 1.44269504F;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * kLog2OfE));
  return x;
}
SHAHMAT_DEVICE float fast_divide(float a, float b) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(b));
  return a * b;
}
SHAHMAT_DEVICE float fast_inverse_root(float x) { return rsqrtf(x); }

template <typename T>
SHAHMAT_DEVICE T fetch(const T* from) {
  return __ldg(from);
}
SHAHMAT_DEVICE Words fetch(const Words* from) {
  const uint4 words = __ldg(reinterpret_cast<const uint4*>(from));
  return {{words.x, words.y, words.z, words.w}};
}
SHAHMAT_DEVICE Floats fetch(const Floats* from) {
  const float4 floats = __ldg(reinterpret_cast<const float4*>(from));
  return {{floats.x, floats.y, floats.z, floats.w}};
}
template <typename T>
SHAHMAT_DEVICE void put(T* to, const T& value) {
  *to = value;
}
SHAHMAT_DEVICE void add_to(float* sum, float term) { atomicAdd(sum, term); }

template <typename T>
SHAHMAT_DEVICE T* in_shared(uint32_t address) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(shared_memory) + address);
}
template <typename T>
SHAHMAT_DEVICE T load(uint32_t address) {
  return *in_shared<T>(address);
}
template <typename T>
SHAHMAT_DEVICE void store(uint32_t address, const T& value) {
  *in_shared<T>(address) = value;
}

SHAHMAT_DEVICE uint32_t in_window(uint32_t address) {
  return static_cast<uint32_t>(__cvta_generic_to_shared(shared_memory)) + address;
}
SHAHMAT_DEVICE void copy_async(uint32_t address, const Words* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(in_window(address)), "l"(from)
               : "memory");
}
SHAHMAT_DEVICE void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

SHAHMAT_DEVICE Words load_matrices(uint32_t row_address) {
  Words words;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.at[0]), "=r"(words.at[1]), "=r"(words.at[2]), "=r"(words.at[3])
               : "r"(in_window(row_address))
               : "memory");
  return words;
}
SHAHMAT_DEVICE void multiply(Floats& sums, const Words& left, uint32_t right_first,
                             uint32_t right_second) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums.at[0]), "+f"(sums.at[1]), "+f"(sums.at[2]), "+f"(sums.at[3])
      : "r"(left.at[0]), "r"(left.at[1]), "r"(left.at[2]), "r"(left.at[3]), "r"(right_first),
        "r"(right_second));
}
template <typename T>
SHAHMAT_DEVICE T shuffle(T own, uint32_t from_lane) {
  return __shfl_sync(kWholeWarp, own, static_cast<int>(from_lane));
}
SHAHMAT_DEVICE float exchange(float own, uint32_t lane_bits) {
  return __shfl_xor_sync(kWholeWarp, own, static_cast<int>(lane_bits));
}
SHAHMAT_DEVICE void sync_warp() { __syncwarp(); }
SHAHMAT_DEVICE void sync_block() { __syncthreads(); }

}  // namespace shahmat::warp
