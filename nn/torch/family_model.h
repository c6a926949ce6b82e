#pragma once

#include "nn/lesson.h"
#include "nn/torch/device.h"
#include "nn/torch/flat_tensors.h"
#include "nn/torch/input_tensors.h"

// This header names LibTorch's types. Include it only where LibTorch is called.
namespace shahmat {

// What a model does with its statistics, such as batch norm's.
enum class Pass : uint8_t {
  Evaluate,   // uses them
  Train,      // uses the batch's, and updates its own
  Calibrate,  // takes the batch's for its own, and moves its weights so that nothing changes
};

// A model's outputs. Every model has these three, and what reads them passes over any others.
using Heads = std::map<std::string, at::Tensor>;
constexpr const char* kPolicyHead = "policy";         // [positions, most moves] logits
constexpr const char* kWdlHead = "wdl";               // [positions, 3] logits
constexpr const char* kMovesLeftHead = "moves_left";  // [positions], in kPliesPerUnit, not clipped

// The policy's logit where the inputs are padding.
constexpr float kNoMoveLogit = -1e4F;

// A network as a lane runs it. Its weights are one block, which can be overwritten under a captured
// graph.
class DeviceModel {
 public:
  virtual ~DeviceModel() = default;

  // With weights of its own, which are not set before copy_weights().
  virtual std::unique_ptr<DeviceModel> computing_in(at::ScalarType type) const = 0;
  virtual const at::Tensor& block() const = 0;
  // From one of the same class and shape.
  virtual void copy_weights(const DeviceModel& other) const { block().copy_(other.block()); }
  // Writes them as in BatchBuffers. If any output of a position is not finite, its first value is
  // not. Only queues work.
  virtual void evaluate(const InputTensors& inputs, const at::Tensor& values,
                        const at::Tensor& priors) const = 0;
};

// Both passes of training on the CPU, by a family's own kernels in place of autograd.
class DirectGradient {
 public:
  virtual ~DirectGradient() = default;

  // Sets `gradient` to that of the weighted losses' sum, or adds that to it.
  virtual LossSums write(const Lesson& lesson, const Tensors& weights, const Tensors& gradient,
                         bool adds) = 0;
};

// The part of a family that needs LibTorch. What follows `forward` is optional.
struct FamilyModel {
  // From the tensors of its layout. If it waits for the device, the lanes run it without graphs.
  using Forward = std::function<Heads(const Tensors&, const InputTensors&, Pass)>;
  // The weights, in fp32, have arrived when it returns.
  using Uploader = std::function<std::unique_ptr<DeviceModel>(Device)>;

  const Family* family;
  std::function<Forward(const Architecture&, at::Device, Operators)> forward;

  // For Operators::ForTheCpu. Its networks have no statistics and no hidden matrices.
  std::function<std::unique_ptr<DirectGradient>(const Architecture&)> cpu_gradient{};
  bool fp32_only = false;
  std::string gpu_operators{};  // what it calls its Operators::ForAGpu, if it has them
  // With those, the host need encode only this: `forward` and `fused_path` find the rest.
  const Encoder* gpu_encoder = nullptr;
  // With kernels of its own, for the lanes. Without it, they run `forward`.
  std::function<Uploader(const Network&)> fast_path{};
  // On tensor cores, in fp16 alone and from compute capability 8.0, for the shapes that it can.
  std::function<bool(const Architecture&)> can_fuse{};
  std::function<Uploader(const Network&)> fused_path{};
  // How many numbers a lane holds at once for each position.
  std::function<size_t(const Architecture&)> activations{};
};

}  // namespace shahmat
