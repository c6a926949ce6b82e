#pragma once

#include <cstring>
#include <functional>
#include <memory>

#include "nn/batching/waiting.h"
#include "nn/torch/device.h"

namespace shahmat {

// A queue of work on a device, for a lane or a captured step. This is all of them that differs
// between a GPU and the CPU, where work simply runs.
class Stream {
 public:
  using Work = std::function<void()>;

  virtual ~Stream() = default;

  // Queues the work, and waits until the device has done it, even if it throws.
  virtual void run(const Work& work) { work(); }
  // Queues a copy to or from pinned memory, in a fraction of the time that LibTorch takes to.
  virtual void copy(void* to, const void* from, size_t bytes) { std::memcpy(to, from, bytes); }

  // Returns what queues the work again, on the same memory; on a GPU, by a CUDA graph that
  // lives as long as the stream. The work must not wait for the device or allocate pinned memory.
  virtual Work capture(const Work& work) { return work; }
};

// A GPU starts what an urgent stream has captured before other work that is waiting.
enum class Urgency : uint8_t { Usual, Urgent };
std::unique_ptr<Stream> make_stream(Device device, Urgency urgency = Urgency::Usual,
                                    Waiting waiting = Waiting::Sleeps);

// For finding hidden waits: while on, LibTorch throws at any operation that waits for a GPU.
void forbid_waiting_for_gpus(bool forbidden);

// For trying what happens when memory runs out.
void limit_gpu_memory(Device device, size_t bytes);

}  // namespace shahmat
