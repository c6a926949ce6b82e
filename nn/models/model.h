#pragma once

#include <optional>

#include "nn/torch/family_model.h"

namespace shahmat {

// Adds a family to families(), for a program that has one of its own. Call it before other threads
// start. The model and its family must last. False if the name is taken.
bool register_family(const FamilyModel& model);
const FamilyModel& model_of(const Family& family);
// The least that the host must encode for these operators.
const Encoder& encoder_for(const Architecture& shape, Operators operators);

// A network of any family in LibTorch.
class Model final : public DeviceModel {
 public:
  Model(const Network& network, Device device, Operators operators = Operators::Stock,
        at::ScalarType type = at::kFloat);

  // The outputs are fp32. The batch must outlive the backward pass.
  Heads forward(const InputTensors& inputs, Pass pass) const;
  Heads forward(const InputBatch& batch, Pass pass) const {
    return forward(InputTensors::of(batch, device()), pass);
  }

  const Architecture& shape() const { return shape_; }
  at::Device device() const { return weights_.all().device(); }
  // In fp32. Call round_weights() after changing them.
  const FlatTensors& weights() const { return weights_; }
  void round_weights() const;
  // What the passes read: below fp32, rounded copies of all that do not keep it.
  const Tensors& tensors() const { return tensors_; }
  // Those of them that are learned.
  const Tensors& learned_tensors() const { return learned_tensors_; }

  std::unique_ptr<DeviceModel> computing_in(at::ScalarType type) const override;
  const at::Tensor& block() const override { return weights_.all(); }
  void copy_weights(const DeviceModel& other) const override;
  void evaluate(const InputTensors& inputs, const at::Tensor& values,
                const at::Tensor& priors) const override;

 private:
  Architecture shape_;
  Operators operators_;
  FamilyModel::Forward forward_;
  FlatTensors weights_;
  std::optional<FlatTensors> rounded_;  // one block, so that one kernel rounds them all
  Tensors tensors_, learned_tensors_;
};

}  // namespace shahmat
