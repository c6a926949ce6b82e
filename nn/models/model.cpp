#include "nn/models/model.h"

#include <ATen/ATen.h>

#include "base/error.h"
#include "nn/families/list.h"
#include "nn/families/registry.h"
#include "nn/torch/transfers.h"

namespace shahmat {

#define SHAHMAT_DECLARE_MODEL(name) const FamilyModel& name##_model();
SHAHMAT_FAMILIES(SHAHMAT_DECLARE_MODEL)

namespace {

std::vector<const FamilyModel*>& family_models() {
#define SHAHMAT_LIST_MODEL(name) &name##_model(),
  static std::vector<const FamilyModel*> all{SHAHMAT_FAMILIES(SHAHMAT_LIST_MODEL)};
  return all;
}

}  // namespace

bool register_family(const FamilyModel& model) {
  if (find_family(model.family->name) != nullptr) return false;
  families().push_back(model.family);
  family_models().push_back(&model);
  return true;
}

const FamilyModel& model_of(const Family& family) {
  if (family.is_users_code) refuse_users_code();
  const auto found = std::ranges::find(family_models(), &family, &FamilyModel::family);
  if (found == family_models().end()) throw Error("the family ", family.name, " is not registered");
  return **found;
}

const Encoder& encoder_for(const Architecture& shape, Operators operators) {
  const Encoder* lighter = model_of(*shape.family).gpu_encoder;
  return operators == Operators::ForAGpu && lighter != nullptr ? *lighter : *shape.encoder;
}

Model::Model(const Network& network, Device device, Operators operators, at::ScalarType type)
    : shape_(network.shape),
      operators_(operators),
      forward_(model_of(*shape_.family).forward(shape_, torch_device(device), operators)),
      weights_(shape_, torch_device(device), network.tensors) {
  if (type != at::kFloat && !model_of(*shape_.family).fp32_only)
    rounded_.emplace(shape_, torch_device(device), TensorValues(), type);
  round_weights();
  const Layout layout = tensor_layout(shape_);
  for (size_t i = 0; i < layout.size(); ++i) {
    tensors_.push_back((rounded_ && !layout[i].keeps_fp32 ? *rounded_ : weights_).each()[i]);
    if (layout[i].is_learned()) learned_tensors_.push_back(tensors_.back());
  }
}

void Model::round_weights() const {
  if (rounded_) rounded_->all().copy_(weights_.all());
}

Heads Model::forward(const InputTensors& inputs, Pass pass) const {
  Heads heads = forward_(pass == Pass::Calibrate ? weights_.each() : tensors_, inputs, pass);
  for (auto& [name, outputs] : heads) outputs = outputs.to(at::kFloat);
  return heads;
}

std::unique_ptr<DeviceModel> Model::computing_in(at::ScalarType type) const {
  const Device own{device().is_cpu() ? -1 : device().index()};
  return std::make_unique<Model>(Network{shape_, {}}, own, operators_, type);
}

void Model::copy_weights(const DeviceModel& other) const {
  DeviceModel::copy_weights(other);
  round_weights();
}

void Model::evaluate(const InputTensors& inputs, const at::Tensor& values,
                     const at::Tensor& priors) const {
  const Heads heads = forward(inputs, Pass::Evaluate);
  const at::Tensor rows = heads.at(kPolicyHead).softmax(1);
  // The padding goes to a spare place, so that no size depends on the data.
  const int64_t spare = priors.size(0);
  const at::Tensor places = inputs.move_numbers().masked_fill_(inputs.is_padding(), spare);
  priors.copy_(rows.new_zeros({spare + 1})
                   .scatter_(0, places.flatten(), rows.flatten())
                   .narrow(0, 0, spare));

  const at::Tensor plies = heads.at(kMovesLeftHead).relu().unsqueeze(1) * kPliesPerUnit;
  const at::Tensor zero_if_finite = (rows.narrow(1, 0, 1) + plies) * 0;
  values.copy_(at::cat({heads.at(kWdlHead).softmax(1) + zero_if_finite, plies}, 1));
}

}  // namespace shahmat
