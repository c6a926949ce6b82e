#include "base/error.h"
#include "training/parallel/torch/all_reduces.h"
#include "training/parallel/torch/torch_store.h"

#ifdef SHAHMAT_NCCL
#include <torch/csrc/cuda/nccl.h>

#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#endif

namespace shahmat {

#ifdef SHAHMAT_NCCL
namespace {

// For a GPU that hangs while its process lives; the watchdog sees to a lost rank far sooner.
constexpr std::chrono::minutes kTimeForASum(30);

// The group's options hold a struct of NCCL's, which grows with its versions. With an older nccl.h
// than LibTorch's own, LibTorch would write past their end.
void check_nccl_header() {
  const uint64_t version = torch::cuda::nccl::version();
  const uint64_t major = version >> 32;
  const uint64_t minor = version >> 16 & 0xFFFF;
  if (major != NCCL_MAJOR || minor > NCCL_MINOR) {
    throw Error("LibTorch was built with NCCL ", major, '.', minor,
                ", and this program with the nccl.h of ", NCCL_MAJOR, '.', NCCL_MINOR,
                ": build again with SHAHMAT_NCCL_INCLUDE set to the folder of the right one");
  }
}

class NcclAllReduce final : public AllReduce {
 public:
  NcclAllReduce(const Store& store, const Placement& place, Device device) {
    const auto options = c10d::ProcessGroupNCCL::Options::create(/*is_high_priority_stream=*/true);
    options->timeout = kTimeForASum;
    group_ = c10::make_intrusive<c10d::ProcessGroupNCCL>(c10::make_intrusive<TorchStore>(store),
                                                         place.rank, place.size, options);
    // Now, and not in the middle of a backward pass.
    const at::Device gpu(at::kCUDA, static_cast<at::DeviceIndex>(device.gpu));
    group_->setBoundDeviceId(gpu);
    group_->eagerConnectSingleDevice(gpu);
  }

  ~NcclAllReduce() override {
    try {
      if (std::uncaught_exceptions() > 0) {
        group_->abort();
      } else {
        group_->shutdown();
      }
    } catch (const std::exception&) {
      return;  // a rank that has gone cannot be wound up with, and no sum is pending
    }
  }

  int rank() const override { return group_->getRank(); }

  // NCCL's own stream waits for what is queued on the current one, and finish() does the reverse.
  void begin_sum(const at::Tensor& tensor) override {
    std::vector<at::Tensor> tensors{tensor};
    sums_.push_back(group_->allreduce(tensors));
  }

  void finish() override {
    for (const auto& sum : std::exchange(sums_, {})) sum->wait();
  }

 private:
  c10::intrusive_ptr<c10d::ProcessGroupNCCL> group_;
  std::vector<c10::intrusive_ptr<c10d::Work>> sums_;
};

}  // namespace

std::unique_ptr<AllReduce> nccl_all_reduce(const Store& store, const Placement& place,
                                           Device device) {
  check_nccl_header();
  return std::make_unique<NcclAllReduce>(store, place, device);
}
#else
std::unique_ptr<AllReduce> nccl_all_reduce(const Store& /*store*/, const Placement& /*place*/,
                                           Device /*device*/) {
  throw InputError("learning on several GPUs needs NCCL, and this build found no nccl.h");
}
#endif

}  // namespace shahmat
