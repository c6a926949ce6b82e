#include "base/huge_pages.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <memory>

namespace shahmat {

void prefer_huge_pages([[maybe_unused]] std::span<std::byte> memory) {
#ifdef __linux__
  constexpr size_t kHugePage = 2 << 20;
  void* start = memory.data();
  size_t size = memory.size();
  if (std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace shahmat
