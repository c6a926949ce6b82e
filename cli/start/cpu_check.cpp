// Says why a CPU is too old, before any other code can meet an instruction that it lacks.
#include <cstdio>
#include <cstdlib>

#if defined(__x86_64__) && defined(__SSE4_2__)
namespace {

[[gnu::constructor(101), gnu::target("arch=x86-64")]] void refuse_an_old_cpu() {
  __builtin_cpu_init();
  const char* lacking = nullptr;
#ifdef __AVX2__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) lacking = "AVX2";
#endif
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) lacking = "SSE4.2";
  if (lacking == nullptr) return;
  std::fputs("shahmat: this build needs a CPU with ", stderr);
  std::fputs(lacking, stderr);
  std::fputs(". One made with SHAHMAT_MARCH=x86-64 runs on any\n", stderr);
  std::fflush(stderr);
  std::_Exit(1);
}

}  // namespace
#endif
