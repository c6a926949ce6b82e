#pragma once

#include <c10/core/CPUAllocator.h>

namespace shahmat {

// While it lives, LibTorch runs out of memory on the CPU as it does on a GPU.
class ScarceMemory final : public c10::Allocator {
 public:
  enum Complaint : uint8_t { AsLibTorch, AsCudnn };

  explicit ScarceMemory(size_t largest_tensor, Complaint complaint = AsLibTorch)
      : largest_(largest_tensor), complaint_(complaint) {
    c10::SetCPUAllocator(this);
  }
  ~ScarceMemory() override { c10::SetCPUAllocator(usual_); }

  c10::DataPtr allocate(size_t bytes) override {
    TORCH_CHECK(bytes <= largest_ || complaint_ != AsCudnn,
                "FIND was unable to find an engine to execute this computation");
    TORCH_CHECK_WITH(OutOfMemoryError, bytes <= largest_, "out of memory");
    return usual_->allocate(bytes);
  }
  c10::DeleterFnPtr raw_deleter() const override { return usual_->raw_deleter(); }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

 private:
  size_t largest_;
  Complaint complaint_;
  c10::Allocator* usual_ = c10::GetCPUAllocator();
};

}  // namespace shahmat
