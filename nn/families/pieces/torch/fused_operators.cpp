// The pieces network's own autograd functions. A few positions at a time go through a whole layer,
// while they are in the cache.
#ifndef SHAHMAT_CORE_ONLY
#include <ATen/ATen.h>
#include <ATen/Parallel.h>
#include <torch/csrc/autograd/custom_function.h>

#include "nn/families/pieces/cpu/piece_layer.h"
#include "nn/families/pieces/torch/token_operators.h"
#include "nn/families/sparse/torch/sparse_model.h"
#include "nn/families/sparse/torch/through_rows.h"

namespace shahmat::pieces {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr size_t kTokensInAGroup = 64;

float* floats_of(const at::Tensor& tensor) { return tensor.data_ptr<float>(); }

RowChoice choice_of(const at::Tensor& chosen, int64_t none) {
  return {chosen.const_data_ptr<int32_t>(), static_cast<size_t>(chosen.size(0)),
          static_cast<size_t>(chosen.size(1)), static_cast<int32_t>(none)};
}

at::Tensor gathered(const at::Tensor& table, const at::Tensor& chosen, int64_t none) {
  at::Tensor sums = at::zeros({chosen.size(0), table.size(1)});
  simd_kernels().gather(floats_of(table.contiguous()), table.size(1), choice_of(chosen, none),
                        floats_of(sums));
  return sums;
}

at::Tensor scattered(const at::Tensor& sums, const at::Tensor& chosen, int64_t none, int64_t rows) {
  at::Tensor table = at::zeros({rows, sums.size(1)});
  simd_kernels().scatter(floats_of(sums.contiguous()), sums.size(1), choice_of(chosen, none),
                         floats_of(table));
  return table;
}

at::Tensor pass_in_simd(const at::Tensor& values, const at::Tensor& chosen, int64_t none,
                        int64_t rows) {
  return rows > 0 ? scattered(values, chosen, none, rows) : gathered(values, chosen, none);
}
using RowSums = ThroughRows<pass_in_simd>;

// The left one may lie in any order. LibTorch's products are slow at these sizes.
at::Tensor product_of(const at::Tensor& left, const at::Tensor& right) {
  constexpr int64_t kStepsAtOnce = 256;  // whose rows stay in the cache
  at::Tensor out = at::empty({left.size(0), right.size(1)});
  const size_t columns = right.size(1);
  at::parallel_for(0, left.size(0), 16, [&](int64_t first, int64_t last) {
    for (int64_t step = 0; step < right.size(0); step += kStepsAtOnce) {
      simd_dense_kernels().product(
          {floats_of(left) + first * left.stride(0) + step * left.stride(1),
           static_cast<size_t>(last - first), static_cast<size_t>(left.stride(0)),
           static_cast<size_t>(left.stride(1))},
          {floats_of(right) + step * columns, columns,
           static_cast<size_t>(std::min(kStepsAtOnce, right.size(0) - step))},
          columns, floats_of(out) + first * columns, columns, step > 0);
    }
  });
  return out;
}

struct Product : torch::autograd::Function<Product> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& rows,
                            const at::Tensor& matrix) {
    context->save_for_backward({rows, matrix});
    return product_of(rows, matrix.mT().contiguous());
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const variable_list saved = context->get_saved_variables();
    return {product_of(gradients[0], saved[1]), product_of(gradients[0].mT(), saved[0])};
  }
};

struct Groups : torch::CustomClassHolder {
  // Calls work(part, passes, group, its first token, its place in the trace), in as many parts as
  // LibTorch has threads.
  template <typename Work>
  void for_each(int64_t parts, size_t width, const Work& work) const {
    at::parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
      LayerPasses passes(width);
      size_t token = 0;
      size_t trace = 0;
      for (size_t i = 0; i < all.size(); ++i) {
        const auto part = static_cast<int64_t>(i * parts / all.size());
        if (part >= first && part < last) work(part, passes, all[i], token * width, trace);
        token += all[i].tokens;
        trace += passes.trace_size(all[i]);
      }
    });
  }

  std::vector<Group> all;
};
using GroupsPointer = c10::intrusive_ptr<Groups>;

template <typename Float>
LayerTensors<Float> layer_tensors(at::TensorList tensors) {
  LayerTensors<Float> pointers;
  std::ranges::transform(tensors.slice(0, kLayerTensors), pointers.begin(), floats_of);
  return pointers;
}

struct WholeLayer : torch::autograd::Function<WholeLayer> {
  static at::Tensor forward(AutogradContext* context, at::TensorList tensors,
                            const at::Tensor& inputs, const GroupsPointer& groups) {
    const size_t width = inputs.size(1);
    const LayerWeights weights(layer_tensors<const float>(tensors), width, false);
    const LayerPasses sizes(width);
    int64_t trace_size = 0;
    for (const Group& group : groups->all)
      trace_size += static_cast<int64_t>(sizes.trace_size(group));
    at::Tensor tokens = inputs.clone(at::MemoryFormat::Contiguous);
    const at::Tensor trace = at::empty({trace_size});
    groups->for_each(
        at::get_num_threads(), width,
        [&](int64_t, LayerPasses& passes, const Group& group, size_t first, size_t place) {
          passes.forward(weights, group, floats_of(tokens) + first, floats_of(trace) + place);
        });
    variable_list saved = tensors.vec();
    saved.push_back(trace);
    context->save_for_backward(saved);
    context->saved_data["groups"] = c10::IValue::make_capsule(groups);
    return tokens;
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const auto groups =
        c10::static_intrusive_pointer_cast<Groups>(context->saved_data["groups"].toCapsule());
    const variable_list saved = context->get_saved_variables();
    // Each part adds into gradients of its own.
    std::vector<variable_list> parts(at::get_num_threads());
    for (variable_list& part : parts) {
      for (size_t i = 0; i < kLayerTensors; ++i) part.push_back(at::zeros_like(saved[i]));
    }
    const at::Tensor d_tokens = gradients[0].clone(at::MemoryFormat::Contiguous);
    groups->for_each(
        std::ssize(parts), d_tokens.size(1),
        [&](int64_t part, LayerPasses& passes, const Group& group, size_t first, size_t place) {
          passes.backward(layer_tensors<const float>(saved), group, floats_of(d_tokens) + first,
                          floats_of(saved.back()) + place, layer_tensors<float>(parts[part]));
        });
    for (size_t i = 1; i < parts.size(); ++i) at::_foreach_add_(parts[0], parts[i]);
    parts[0].insert(parts[0].end(), {d_tokens, {}});
    return parts[0];
  }
};

class FusedOperators final : public TokenOperators {
 public:
  explicit FusedOperators(const InputTensors& inputs) {
    const std::span records(static_cast<const PositionRecord*>(inputs.positions.const_data_ptr()),
                            inputs.size());
    std::vector<int64_t> firsts, owners;
    std::vector<int32_t> rows;
    for (const PositionRecord& record : records) {
      if (groups_->all.empty() || groups_->all.back().tokens >= kTokensInAGroup)
        groups_->all.emplace_back();
      groups_->all.back().add(record);
      firsts.push_back(std::ssize(owners));
      owners.insert(owners.end(), record.tokens, std::ssize(firsts) - 1);
      for (size_t i = 0; i < record.tokens; ++i)
        rows.insert(rows.end(), record.facts[i].begin(), record.facts[i].end());
    }
    first_tokens = at::tensor(firsts);
    positions = at::tensor(owners);
    facts = at::tensor(rows).view({std::ssize(owners), -1});
  }

  at::Tensor gather(const at::Tensor& table, const at::Tensor& chosen,
                    std::optional<int> none) const override {
    return RowSums::apply(table, chosen.to(at::kInt).contiguous(), none.value_or(-1), 0);
  }

  at::Tensor add_up(const at::Tensor& values, const at::Tensor& places,
                    int64_t count) const override {
    return RowSums::apply(values, places.to(at::kInt).unsqueeze(1), -1, count);
  }

  at::Tensor product(const at::Tensor& rows, const at::Tensor& matrix) const override {
    return Product::apply(rows.contiguous(), matrix);
  }

  at::Tensor layer(const at::Tensor& tokens, std::span<const at::Tensor> tensors) const override {
    return WholeLayer::apply(at::TensorList(tensors.data(), kLayerTensors), tokens, groups_);
  }

  Heads sparse(const Tensors& tensors, const InputTensors& inputs) const override {
    return sparse_evaluate_fused(tensors, inputs);
  }

 private:
  GroupsPointer groups_ = c10::make_intrusive<Groups>();
};

}  // namespace

std::unique_ptr<TokenOperators> fused_operators(const InputTensors& inputs) {
  return std::make_unique<FusedOperators>(inputs);
}

}  // namespace shahmat::pieces
#endif
