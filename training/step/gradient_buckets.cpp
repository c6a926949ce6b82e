#include "training/step/gradient_buckets.h"

#include <ATen/ATen.h>

#include <numeric>

#include "base/error.h"
#include "nn/torch/transfers.h"

namespace shahmat {

void add_gradients(const Tensors& sums, const Tensors& gradients) {
  // One kernel adds a whole list only if its tensors agree in type and strides.
  Tensors flat_sums;
  Tensors flat;
  Tensors rounded;
  std::vector<int64_t> rounded_sizes;
  for (size_t i = 0; i < sums.size(); ++i) {
    flat_sums.push_back(as_laid_out(sums[i]).view(-1));
    flat.push_back(as_laid_out(gradients[i]).contiguous().view(-1));
    if (flat.back().scalar_type() == at::kFloat) continue;
    rounded.push_back(flat.back());
    rounded_sizes.push_back(flat.back().numel());
  }
  if (!rounded.empty()) {
    const Tensors widened = at::cat(rounded).to(at::kFloat).split_with_sizes(rounded_sizes);
    auto next = widened.begin();
    for (at::Tensor& gradient : flat) {
      if (gradient.scalar_type() != at::kFloat) gradient = *next++;
    }
  }
  at::_foreach_add_(flat_sums, flat);
}

GradientBuckets::GradientBuckets(const Tensors& weights, const FlatTensors& gradient,
                                 AllReduce& ranks, int64_t bucket_floats)
    : gradient_(gradient), ranks_(ranks) {
  const Tensors& each = gradient.each_learned();
  std::vector<size_t> backwards(each.size());
  std::iota(backwards.begin(), backwards.end(), 0);
  std::ranges::sort(backwards, std::greater(), [&](size_t i) { return each[i].storage_offset(); });

  // The block holds one role after another, each from the first layer to the last.
  int64_t end = 0;
  for (const size_t member : backwards) {
    if (buckets_.empty() || buckets_.back().stretch.numel() >= bucket_floats ||
        member > buckets_.back().members.back()) {
      buckets_.emplace_back();
      end = each[member].storage_offset() + each[member].numel();
    }
    buckets_.back().members.push_back(member);
    buckets_.back().stretch = gradient.all().slice(0, each[member].storage_offset(), end);
    weights[member].register_hook(
        [this, member](const at::Tensor& produced) { receive(member, produced); });
  }
  std::ranges::sort(buckets_, std::greater(),
                    [](const Bucket& bucket) { return bucket.members.back(); });
}

void GradientBuckets::receive(size_t member, const at::Tensor& gradient) {
  if (received_.empty()) return;
  received_[member] = gradient;
  const auto is_here = [this](size_t i) { return received_[i].defined(); };
  while (sent_ < buckets_.size() && std::ranges::all_of(buckets_[sent_].members, is_here)) {
    Tensors sums;
    Tensors produced;
    for (const size_t i : buckets_[sent_].members) {
      sums.push_back(gradient_.each_learned()[i]);
      produced.push_back(received_[i]);
    }
    add_gradients(sums, produced);
    ranks_.begin_sum(buckets_[sent_++].stretch);
  }
}

void GradientBuckets::during(const std::function<void()>& backward) {
  received_.assign(gradient_.each_learned().size(), {});
  sent_ = 0;
  try {
    backward();
  } catch (const c10::Error& error) {
    received_.clear();
    if (sent_ == 0 || !is_out_of_memory(error)) throw;
    throw Error("memory ran out in the middle of a step: raise learner.accumulation");
  }
  received_.clear();
  if (sent_ < buckets_.size()) throw Error("the backward pass left a gradient out");
}

}  // namespace shahmat
