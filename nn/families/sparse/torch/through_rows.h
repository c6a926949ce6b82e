#pragma once

#include <torch/csrc/autograd/custom_function.h>

namespace shahmat {

// Sums the chosen rows of `values`, or with a number of rows spreads them into a table of so many.
using RowPass = at::Tensor(const at::Tensor& values, const at::Tensor& chosen, int64_t none,
                           int64_t rows);

// Each of the two is the other's backward pass.
template <RowPass* Run>
struct ThroughRows : torch::autograd::Function<ThroughRows<Run>> {
  using Context = torch::autograd::AutogradContext;
  using Gradients = torch::autograd::variable_list;

  static at::Tensor forward(Context* context, const at::Tensor& values, const at::Tensor& chosen,
                            int64_t none, int64_t rows) {
    context->save_for_backward({chosen});
    context->saved_data["none"] = none;
    context->saved_data["rows"] = rows > 0 ? 0 : values.size(0);
    return Run(values, chosen, none, rows);
  }

  static Gradients backward(Context* context, Gradients gradients) {
    return {Run(gradients[0], context->get_saved_variables()[0],
                context->saved_data["none"].toInt(), context->saved_data["rows"].toInt()),
            {},
            {},
            {}};
  }
};

}  // namespace shahmat
