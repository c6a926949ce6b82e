#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <vector>

#include "nn/network/input_batch.h"
#include "nn/network/row_kernels.h"
#include "nn/torch/device.h"
#include "nn/torch/flat_tensors.h"

// This header names LibTorch's types. Include it only where LibTorch is called.
namespace shahmat {

// What batch norm does.
enum class Pass : uint8_t {
  Evaluate,   // uses its statistics
  Train,      // uses the batch's, and updates its own
  Calibrate,  // takes the batch's for its own, and moves its weights so that nothing changes
};

// The logit that pads a position with fewer moves than the batch's most.
constexpr float kNoMoveLogit = -1e4F;

struct ModelOutputs {
  at::Tensor policy;      // [positions, most moves] logits
  at::Tensor wdl;         // [positions, 3] logits
  at::Tensor moves_left;  // [positions], in kPliesPerUnit, not yet clipped at 0
};

// A network of either family in LibTorch.
class Model {
 public:
  // With `kernels`, a sparse network on the CPU runs on its own autograd functions; otherwise on
  // stock operators.
  Model(const Network& network, Device device, std::optional<RowKernels> kernels = std::nullopt);

  // The outputs are fp32, under autocast too. Nothing in it waits for a resnet's GPU.
  ModelOutputs forward(const InputBatch& batch, Pass pass) const;

  const NetworkShape& shape() const { return shape_; }
  const FlatTensors& weights() const { return weights_; }
  const Tensors& tensors() const { return weights_.each(); }
  at::Device device() const { return weights_.all().device(); }

 private:
  NetworkShape shape_;
  FlatTensors weights_;
  std::optional<RowKernels> kernels_;
};

// Where, in a position's row of a resnet's policy, the logit of a policy_output() is.
int16_t place_of_logit(const NetworkShape& shape, int output);

ModelOutputs resnet_forward(const Tensors& tensors, const NetworkShape& shape,
                            const InputBatch& batch, Pass pass);
ModelOutputs sparse_forward_stock(const Tensors& tensors, const InputBatch& batch);
// The batch must outlive the backward pass.
ModelOutputs sparse_forward_fused(const Tensors& tensors, const InputBatch& batch,
                                  const RowKernels& kernels);

// From a sparse network's four head outputs, its direct path from the inputs to the value, and the
// worth of each move.
ModelOutputs sparse_outputs(const Tensors& tensors, at::Tensor policy, const at::Tensor& heads,
                            const at::Tensor& direct, const at::Tensor& worths);

}  // namespace shahmat
