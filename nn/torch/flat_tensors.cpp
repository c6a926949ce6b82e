#include "nn/torch/flat_tensors.h"

#include <ATen/ATen.h>

#include "nn/torch/transfers.h"

namespace shahmat {
namespace {

// Not a view, for autograd.
at::Tensor part_of(const at::Tensor& block, int64_t start, at::IntArrayRef dims) {
  const at::Tensor part = at::empty({0}, block.options());
  if (dims.size() != 4) return part.set_(block.storage(), start, dims);
  return part.set_(block.storage(), start, dims, c10::get_channels_last_strides_2d(dims));
}

}  // namespace

FlatTensors::FlatTensors(const Architecture& shape, at::Device device, const TensorValues& values,
                         at::ScalarType type) {
  constexpr size_t kAlignment = 64;  // floats, as CUDA's own allocations are aligned
  const std::vector<TensorSpec> layout = tensor_layout(shape);
  std::vector<int64_t> starts(layout.size());
  int64_t end = 0;
  for (int role = 0; role <= TensorSpec::Fixed; ++role) {
    for (size_t i = 0; i < layout.size(); ++i) {
      if (layout[i].role != role) continue;
      starts[i] = end;
      end += (layout[i].size() + kAlignment - 1) / kAlignment * kAlignment;
    }
    role_starts_[role + 1] = end;
  }

  const at::Tensor host = at::zeros({end});
  for (size_t i = 0; i < values.size(); ++i)
    part_of(host, starts[i], layout[i].dims).copy_(at::tensor(values[i]).view(layout[i].dims));
  block_ = host.to(device, type);
  for (size_t i = 0; i < layout.size(); ++i) {
    each_.push_back(part_of(block_, starts[i], layout[i].dims));
    if (layout[i].is_learned()) each_learned_.push_back(each_.back());
  }
}

at::Tensor FlatTensors::with_role(TensorSpec::Role role) const {
  return block_.slice(0, role_starts_[role], role_starts_[role + 1]);
}

std::function<TensorValues()> FlatTensors::snapshot() const {
  const at::Tensor host = staging_tensor(block_.sizes(), at::kFloat, block_.device()).copy_(block_);
  Tensors parts;
  for (const at::Tensor& tensor : each_)
    parts.push_back(part_of(host, tensor.storage_offset(), tensor.sizes()));
  return [parts = std::move(parts)] {
    TensorValues values;
    for (const at::Tensor& part : parts)
      at::from_blob(values.emplace_back(part.numel()).data(), part.sizes()).copy_(part);
    return values;
  };
}

}  // namespace shahmat
