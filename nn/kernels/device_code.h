#pragma once

// For source that nvcc compiles for a GPU, and the usual compiler for the CPU.
#ifdef __CUDACC__
#define SHAHMAT_DEVICE __device__ __forceinline__
#define SHAHMAT_UNROLL _Pragma("unroll")
#define SHAHMAT_PRAGMA(text) _Pragma(#text)
#define SHAHMAT_UNROLL_BY(times) SHAHMAT_PRAGMA(unroll times)
#define SHAHMAT_DO_NOT_UNROLL _Pragma("unroll 1")
#define SHAHMAT_ALWAYS_UNROLL SHAHMAT_UNROLL
#else
#define SHAHMAT_DEVICE inline
#define SHAHMAT_UNROLL
#define SHAHMAT_UNROLL_BY(times)
#define SHAHMAT_DO_NOT_UNROLL
#define SHAHMAT_ALWAYS_UNROLL _Pragma("GCC unroll 8")
#endif
