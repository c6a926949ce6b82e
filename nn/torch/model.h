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

// How a model is computed. The default is the plainest way, and the reference for the others.
struct Arithmetic {
  std::optional<RowKernels> kernels{};  // for a sparse network on the CPU
  bool packed_rows = false;             // for a sparse network on a GPU; it outranks the kernels
  at::ScalarType type = at::kFloat;     // of a resnet's passes
};

// A network of either family in LibTorch.
class Model {
 public:
  Model(const Network& network, Device device, const Arithmetic& arithmetic = {});

  // The outputs are fp32. Only a sparse network's stock operators wait for a GPU.
  ModelOutputs forward(const InputBatch& batch, Pass pass) const;

  const NetworkShape& shape() const { return shape_; }
  at::Device device() const { return weights_.all().device(); }
  // In fp32. Call round_weights() after changing them.
  const FlatTensors& weights() const { return weights_; }
  void round_weights() const;
  // What the passes read: below fp32, rounded copies of all but batch norm's.
  const Tensors& tensors() const { return tensors_; }
  // Those of them that are not statistics.
  const Tensors& learned_tensors() const { return learned_tensors_; }

 private:
  NetworkShape shape_;
  Arithmetic arithmetic_;
  FlatTensors weights_;
  std::optional<FlatTensors> rounded_;  // one block, so that one kernel rounds them all
  Tensors tensors_, learned_tensors_;
};

// Where, in a position's row of a resnet's policy, the logit of a policy_output() is.
int16_t place_of_logit(const NetworkShape& shape, int output);

ModelOutputs resnet_forward(const Tensors& tensors, const NetworkShape& shape,
                            const InputBatch& batch, Pass pass);
ModelOutputs sparse_forward_stock(const Tensors& tensors, const InputBatch& batch);
ModelOutputs sparse_forward_packed(const Tensors& tensors, const InputBatch& batch);
// The batch must outlive the backward pass.
ModelOutputs sparse_forward_fused(const Tensors& tensors, const InputBatch& batch,
                                  const RowKernels& kernels);

// From a sparse network's four head outputs, its direct path from the inputs to the value, and the
// worth of each move.
ModelOutputs sparse_outputs(const Tensors& tensors, at::Tensor policy, const at::Tensor& heads,
                            const at::Tensor& direct, const at::Tensor& worths);

}  // namespace shahmat
