#include "nn/torch/model.h"

#include "nn/torch/transfers.h"

namespace shahmat {

Model::Model(const Network& network, Device device, const Arithmetic& arithmetic)
    : shape_(network.shape),
      arithmetic_(arithmetic),
      weights_(shape_, torch_device(device), network.tensors) {
  if (device.is_gpu()) arithmetic_.kernels.reset();
  if (shape_.family == Family::Resnet && arithmetic.type != at::kFloat)
    rounded_.emplace(shape_, torch_device(device), TensorValues(), arithmetic.type);
  round_weights();
  const std::vector<TensorSpec> layout = tensor_layout(shape_);
  for (size_t i = 0; i < layout.size(); ++i) {
    const bool multiplies =
        layout[i].name.ends_with(".weight") || layout[i].name.ends_with(".bias");
    tensors_.push_back((rounded_ && multiplies ? *rounded_ : weights_).each()[i]);
    if (layout[i].role != TensorSpec::Statistic) learned_tensors_.push_back(tensors_.back());
  }
}

void Model::round_weights() const {
  if (rounded_) rounded_->all().copy_(weights_.all());
}

ModelOutputs Model::forward(const InputBatch& batch, Pass pass) const {
  if (shape_.family == Family::Resnet)
    return resnet_forward(pass == Pass::Calibrate ? weights_.each() : tensors_, shape_, batch,
                          pass);
  if (arithmetic_.packed_rows) return sparse_forward_packed(tensors_, batch);
  return arithmetic_.kernels ? sparse_forward_fused(tensors_, batch, *arithmetic_.kernels)
                             : sparse_forward_stock(tensors_, batch);
}

}  // namespace shahmat
