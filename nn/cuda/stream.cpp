#include "nn/cuda/stream.h"

#ifdef SHAHMAT_CUDA
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>

#include <map>
#include <vector>
#endif

namespace shahmat {

#ifdef SHAHMAT_CUDA
namespace {

namespace allocator = c10::cuda::CUDACachingAllocator;

// LibTorch's own pool hands the same 32 streams round, and two lanes on one stream would spoil a
// capture. Ours are never destroyed, since its allocators may still record events on them.
class SpareStreams {
 public:
  c10::cuda::CUDAStream take(c10::DeviceIndex gpu, Urgency urgency) {
    const std::scoped_lock lock(mutex_);
    if (const auto spare = streams_.find({gpu, urgency}); spare != streams_.end())
      return streams_.extract(spare).mapped();
    const c10::cuda::CUDAGuard guard(gpu);
    cudaStream_t stream = nullptr;
    // Not blocking: it must run beside the learner's default stream, and be captured beside it.
    C10_CUDA_CHECK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                                urgency == Urgency::Urgent ? -1 : 0));
    return c10::cuda::getStreamFromExternal(stream, gpu);
  }

  void give_back(c10::cuda::CUDAStream stream, Urgency urgency) {
    const std::scoped_lock lock(mutex_);
    streams_.emplace(std::pair(stream.device_index(), urgency), stream);
  }

 private:
  std::mutex mutex_;
  std::multimap<std::pair<c10::DeviceIndex, Urgency>, c10::cuda::CUDAStream> streams_;
};

SpareStreams& spare_streams() {
  static SpareStreams streams;
  return streams;
}

class CudaStream final : public Stream {
 public:
  CudaStream(Device device, Urgency urgency, Waiting waiting)
      : urgency_(urgency),
        waiting_(waiting),
        stream_(spare_streams().take(static_cast<c10::DeviceIndex>(device.gpu), urgency)) {}

  ~CudaStream() override {
    for (cudaGraphExec_t graph : graphs_) C10_CUDA_CHECK_WARN(cudaGraphExecDestroy(graph));
    for (; pool_users_ > 0; --pool_users_) allocator::releasePool(stream_.device_index(), pool_);
    spare_streams().give_back(stream_, urgency_);
  }

  void run(const Work& work) override {
    const c10::cuda::CUDAStreamGuard guard(stream_);
    const std::exception_ptr failure = failure_of(work);
    done_.record(stream_);
    poll_briefly(waiting_, [&] { return done_.query(); });
    done_.synchronize();
    if (failure) std::rethrow_exception(failure);
  }

  void copy(void* to, const void* from, size_t bytes) override {
    C10_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
  }

  // Not by LibTorch's CUDAGraph: up to 2.11, a capture that fails leaves its allocators routed to
  // the graph's pool, after which they never free anything.
  Work capture(const Work& work) override {
    // cuDNN and cuBLAS choose algorithms and allocate on first use, which a capture cannot hold.
    for (int warm_up = 0; warm_up < 2; ++warm_up) run(work);
    const std::scoped_lock lock(capture_mutex());
    // A capture can neither use the memory that warming up left in the cache, nor free it.
    if (graphs_.empty()) allocator::emptyCache();
    const c10::cuda::CUDAStreamGuard guard(stream_);
    // The graphs share their scratch memory, which is safe in any order because they run one at a
    // time and keep nothing in it.
    allocator::beginAllocateToPool(
        stream_.device_index(), pool_,
        [own = stream_.stream()](cudaStream_t stream) { return stream == own; });
    ++pool_users_;
    const std::exception_ptr failure = failure_of([&] { graphs_.push_back(record(work)); });
    allocator::endAllocateToPool(stream_.device_index(), pool_);
    if (failure) std::rethrow_exception(failure);
    return [graph = graphs_.back(), gpu = stream_.device_index()] {
      C10_CUDA_CHECK(cudaGraphLaunch(graph, c10::cuda::getCurrentCUDAStream(gpu)));
    };
  }

 private:
  static std::exception_ptr failure_of(const Work& work) {
    try {
      work();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  cudaGraphExec_t record(const Work& work) {
    // Other threads go on using the GPU meanwhile.
    C10_CUDA_CHECK(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal));
    const std::exception_ptr failure = failure_of(work);
    cudaGraph_t recorded = nullptr;
    const cudaError_t ended = cudaStreamEndCapture(stream_, &recorded);
    const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> owner(recorded,
                                                                         cudaGraphDestroy);
    if (failure) {
      static_cast<void>(cudaGetLastError());  // or the next launch would be blamed for it
      std::rethrow_exception(failure);
    }
    C10_CUDA_CHECK(ended);
    cudaGraphExec_t graph = nullptr;
    // The first flag is for LibTorch's other allocator, cudaMallocAsync.
    C10_CUDA_CHECK(cudaGraphInstantiateWithFlags(
        &graph, recorded,
        cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority));
    return graph;
  }

  Urgency urgency_;
  Waiting waiting_;
  c10::cuda::CUDAStream stream_;
  // Waiting on it sleeps; waiting on the stream would spin, and take a core from the search.
  at::cuda::CUDAEvent done_{cudaEventBlockingSync | cudaEventDisableTiming};
  at::cuda::MempoolId_t pool_ = at::cuda::graph_pool_handle();
  int pool_users_ = 0;  // the allocator counts each capture as one
  std::vector<cudaGraphExec_t> graphs_;
};

}  // namespace
#endif

std::unique_ptr<Stream> make_stream([[maybe_unused]] Device device,
                                    [[maybe_unused]] Urgency urgency,
                                    [[maybe_unused]] Waiting waiting) {
#ifdef SHAHMAT_CUDA
  if (device.is_gpu()) return std::make_unique<CudaStream>(device, urgency, waiting);
#endif
  return std::make_unique<Stream>();
}

void limit_gpu_memory([[maybe_unused]] Device device, [[maybe_unused]] size_t bytes) {
#ifdef SHAHMAT_CUDA
  const size_t total = at::cuda::getDeviceProperties(device.gpu)->totalGlobalMem;
  allocator::emptyCache();
  allocator::setMemoryFraction(
      static_cast<double>(std::min(bytes, total)) / static_cast<double>(total),
      static_cast<c10::DeviceIndex>(device.gpu));
#endif
}

void forbid_waiting_for_gpus([[maybe_unused]] bool forbidden) {
#ifdef SHAHMAT_CUDA
  c10::cuda::warning_state().set_sync_debug_mode(forbidden ? c10::cuda::SyncDebugMode::L_ERROR
                                                           : c10::cuda::SyncDebugMode::L_DISABLED);
#endif
}

}  // namespace shahmat
