#pragma once

#include <c10/core/CPUAllocator.h>

#include <cstring>
#include <map>
#include <mutex>

namespace shahmat::warp {

// While it lives, LibTorch's new tensors are full of NaNs, and it knows where each ends.
class GlobalMemory final : public c10::Allocator {
 public:
  GlobalMemory() { c10::SetCPUAllocator(this); }
  ~GlobalMemory() override { c10::SetCPUAllocator(usual_); }

  static bool holds(const void* first, size_t bytes) {
    const std::scoped_lock lock(mutex);
    const auto* begin = static_cast<const char*>(first);
    const auto last_before = ends.lower_bound(begin);
    return last_before != ends.end() && begin + bytes <= last_before->second;
  }

  c10::DataPtr allocate(size_t bytes) override {
    // With a gap after it, so that running off the end does not run into the next.
    auto* first = static_cast<char*>(::operator new(bytes + kGap, kAlignment));
    std::memset(first, 0xFF, bytes);
    const std::scoped_lock lock(mutex);
    ends[first] = first + bytes;
    return {first, first, release, c10::Device(c10::kCPU)};
  }
  c10::DeleterFnPtr raw_deleter() const override { return release; }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

 private:
  static constexpr size_t kGap = 256;
  static constexpr std::align_val_t kAlignment{256};

  static void release(void* first) {
    const std::scoped_lock lock(mutex);
    ends.erase(static_cast<char*>(first));
    ::operator delete(first, kAlignment);
  }

  static inline std::mutex mutex;
  static inline std::map<const char*, const char*, std::greater<>> ends;
  c10::Allocator* usual_ = c10::GetCPUAllocator();
};

}  // namespace shahmat::warp
