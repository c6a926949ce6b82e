// The two functions of Highway's library that its headers need to choose a kernel. conda-forge has
// no build of that library for MinGW, and Debian's source is older than these headers.
#include <hwy/targets.h>

namespace hwy {

int64_t SupportedTargets() {
  int64_t targets = HWY_STATIC_TARGET;
#ifdef __x86_64__
  // Each set is what Highway's ops/set_macros-inl.h compiles that target for.
#define HAS(feature) (__builtin_cpu_supports(feature) != 0)
  if (!HAS("sse4.2") || !HAS("pclmul") || !HAS("aes")) return targets;
  targets |= HWY_SSE4;
  if (!HAS("avx2") || !HAS("bmi") || !HAS("bmi2") || !HAS("fma") || !HAS("f16c")) return targets;
  targets |= HWY_AVX2;
  if (!HAS("avx512f") || !HAS("avx512cd") || !HAS("avx512vl") || !HAS("avx512dq") ||
      !HAS("avx512bw")) {
    return targets;
  }
  targets |= HWY_AVX3;
  if (HAS("vpclmulqdq") && HAS("avx512vbmi") && HAS("avx512vbmi2") && HAS("vaes") &&
      HAS("avx512vnni") && HAS("avx512bitalg") && HAS("avx512vpopcntdq") && HAS("gfni")) {
    targets |= HWY_AVX3_DL;
  }
#endif
  return targets;
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy
