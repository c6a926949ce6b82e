#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

#include "nn/families/pieces/kernels/attention.h"
#include "nn/families/pieces/kernels/fused.h"
#include "nn/families/pieces/kernels/normalise.h"
#include "nn/families/pieces/torch/token_operators.h"
#include "nn/families/sparse/torch/row_sums.h"
#include "nn/torch/launch_like.h"
#include "nn/torch/transfers.h"

namespace shahmat::pieces {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

struct TokenNorm : torch::autograd::Function<TokenNorm> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& tokens) {
    at::Tensor normed = at::empty_like(tokens);
    const at::Tensor scales = tokens.new_empty({tokens.size(0)}, at::kFloat);
    launch_like(tokens, tokens.size(0), [&]<typename T>(T) {
      return kernels::Normalise<T>{address<kernels::Pack<T>>(tokens),
                                   static_cast<uint32_t>(tokens.size(1) / kernels::kPack),
                                   address<kernels::Pack<T>>(normed), address<float>(scales)};
    });
    context->save_for_backward({normed, scales});
    return normed;
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor d_normed = gradients[0].contiguous();
    const at::Tensor d_tokens = at::empty_like(d_normed);
    launch_like(d_normed, d_normed.size(0), [&]<typename T>(T) {
      return kernels::BackThroughNorm<T>{
          address<kernels::Pack<T>>(saved[0]), address<kernels::Pack<T>>(d_normed),
          address<float>(saved[1]), static_cast<uint32_t>(d_normed.size(1) / kernels::kPack),
          address<kernels::Pack<T>>(d_tokens)};
    });
    return {d_tokens};
  }
};

struct TokenAttention : torch::autograd::Function<TokenAttention> {
  enum Saved : uint8_t { Records, Inputs, Biases, Outputs, LogSums };

  template <typename T>
  static kernels::Attend<T> pass_of(const variable_list& saved) {
    return {address<PositionRecord>(saved[Records]),
            address<kernels::Pack<T>>(saved[Inputs]),
            address<float>(saved[Biases]),
            static_cast<uint32_t>(saved[Biases].size(1)),
            address<kernels::Pack<T>>(saved[Outputs]),
            address<float>(saved[LogSums])};
  }

  static at::Tensor forward(AutogradContext* context, const at::Tensor& records,
                            const at::Tensor& inputs, const at::Tensor& biases) {
    const variable_list saved{records, inputs, biases,
                              inputs.new_empty({inputs.size(0), inputs.size(1) / 3}),
                              biases.new_empty({inputs.size(0) * biases.size(1)})};
    launch_like(inputs, saved[LogSums].numel(), [&]<typename T>(T) { return pass_of<T>(saved); });
    context->save_for_backward(saved);
    return saved[Outputs];
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor d_outputs = gradients[0].contiguous();
    const at::Tensor d_inputs = at::empty_like(saved[Inputs]);
    const at::Tensor d_biases =
        saved[Biases].new_zeros({kernels::kGradientCopies, kRelations, saved[Biases].size(1)});
    const at::Tensor shifts = at::empty_like(saved[LogSums]);
    const auto arguments = [&]<typename T>(T) {
      return kernels::AttentionGradients<T>{pass_of<T>(saved), address<kernels::Pack<T>>(d_outputs),
                                            address<kernels::Pack<T>>(d_inputs),
                                            address<float>(d_biases), address<float>(shifts)};
    };
    launch_like(d_inputs, shifts.numel(),
                [&]<typename T>(T type) { return kernels::BackToQueries<T>{arguments(type)}; });
    launch_like(d_inputs, shifts.numel(),
                [&]<typename T>(T type) { return kernels::BackToKeys<T>{arguments(type)}; });
    return {{}, d_inputs, d_biases.sum(0)};
  }
};

// Its biases are [head][relation], with the one to padding at the end.
struct AttentionByWarps : torch::autograd::Function<AttentionByWarps> {
  enum Saved : uint8_t { Records, Inputs, Biases };

  static kernels::WarpAttention pass_of(const variable_list& saved, const at::Tensor& results) {
    return {address<kernels::PositionInputs>(saved[Records]),
            static_cast<uint32_t>(saved[Records].size(0)),
            static_cast<uint32_t>(saved[Biases].size(0)),
            address<uint64_t>(saved[Inputs]),
            address<uint16_t>(saved[Biases]),
            address<uint64_t>(results)};
  }

  static at::Tensor forward(AutogradContext* context, const at::Tensor& records,
                            const at::Tensor& inputs, const at::Tensor& biases) {
    const c10::DeviceGuard guard(inputs.device());
    const variable_list saved{records, inputs, biases};
    at::Tensor outputs = inputs.new_empty({inputs.size(0), inputs.size(1) / 3});
    warp::launch(pass_of(saved, outputs), inputs.is_cuda());
    context->save_for_backward(saved);
    return outputs;
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor d_outputs = gradients[0].contiguous();
    const at::Tensor d_inputs = at::empty_like(saved[Inputs]);
    const at::Tensor d_biases = d_inputs.new_zeros(
        {kernels::kGradientCopies, saved[Biases].size(0), saved[Biases].size(1)}, at::kFloat);
    warp::launch(
        kernels::BackThroughWarpAttention{pass_of(saved, d_inputs), address<uint64_t>(d_outputs),
                                          address<float>(d_biases), kernels::kGradientCopies},
        d_inputs.is_cuda());
    return {{}, d_inputs, d_biases.sum(0)};
  }
};

// LibTorch takes five times as long to sum so many short rows, for the biases, as a product does.
struct DenseLayer : torch::autograd::Function<DenseLayer> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& rows,
                            const at::Tensor& matrix, const at::Tensor& biases, bool rectifies) {
    at::Tensor outputs = rectifies ? at::_addmm_activation(biases, rows, matrix.mT())
                                   : at::linear(rows, matrix, biases);
    context->save_for_backward({rows, matrix, rectifies ? outputs : at::Tensor()});
    return outputs;
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor d_sums =
        saved[2].defined() ? at::threshold_backward(gradients[0], saved[2], 0) : gradients[0];
    // Eight rows, or cuBLAS would not take the tensor cores.
    const at::Tensor d_biases = d_sums.new_ones({8, d_sums.size(0)}).mm(d_sums)[0];
    return {d_sums.mm(saved[1]), d_sums.mT().mm(saved[0]), d_biases, {}};
  }
};

class GpuOperators final : public PaddedOperators {
 public:
  explicit GpuOperators(const InputTensors& inputs)
      : PaddedOperators(inputs), records_(inputs.positions) {}

  at::Tensor gather(const at::Tensor& table, const at::Tensor& chosen,
                    std::optional<int> none) const override {
    return sum_rows(table, chosen, none.value_or(-1));
  }

  at::Tensor add_up(const at::Tensor& values, const at::Tensor& places,
                    int64_t count) const override {
    return spread_rows(values, places.unsqueeze(1), count);
  }

  at::Tensor dense(const at::Tensor& rows, const at::Tensor& matrix, const at::Tensor& biases,
                   bool rectifies) const override {
    return DenseLayer::apply(rows, matrix, biases, rectifies);
  }

  at::Tensor normalised(const at::Tensor& tokens) const override {
    return TokenNorm::apply(tokens);
  }

  at::Tensor attended(const at::Tensor& inputs, const at::Tensor& biases) const override {
    if (inputs.scalar_type() == at::kHalf && has_warps(inputs.device())) {
      return AttentionByWarps::apply(
          records_, inputs, at::constant_pad_nd(biases.mT(), {0, 1}, kNoMoveLogit).contiguous());
    }
    return TokenAttention::apply(records_, inputs, biases.to(at::kFloat));
  }

 private:
  at::Tensor records_;
};

}  // namespace

std::unique_ptr<PaddedOperators> gpu_operators(const InputTensors& inputs) {
  return std::make_unique<GpuOperators>(inputs);
}

}  // namespace shahmat::pieces
