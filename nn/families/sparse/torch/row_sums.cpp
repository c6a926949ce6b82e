#include "nn/families/sparse/torch/row_sums.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/custom_function.h>

#include "nn/families/sparse/kernels/rows.h"
#include "nn/torch/launch_like.h"

namespace shahmat {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Spreads into so many rows, or with none, sums.
at::Tensor through_rows(const at::Tensor& given, const at::Tensor& chosen, int64_t none,
                        int64_t rows) {
  const at::Tensor values = given.contiguous();
  const int64_t width = values.size(1);
  const kernels::ChosenRows choice{address<int32_t>(chosen), static_cast<uint32_t>(chosen.size(1)),
                                   static_cast<uint32_t>(width), static_cast<int32_t>(none)};
  const at::Tensor result = rows > 0 ? values.new_zeros({rows, width}, at::kFloat)
                                     : values.new_empty({chosen.size(0), width});
  if (rows > 0) {
    launch_like(values, values.numel(), [&]<typename T>(T) {
      return kernels::SpreadRows<T>{choice, address<T>(values), address<float>(result)};
    });
  } else {
    launch_like(values, result.numel(), [&]<typename T>(T) {
      return kernels::SumRows<T>{choice, address<T>(values), address<T>(result)};
    });
  }
  return result.to(values.scalar_type());
}

struct ThroughRows : torch::autograd::Function<ThroughRows> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& values,
                            const at::Tensor& chosen, int64_t none, int64_t rows) {
    context->save_for_backward({chosen});
    context->saved_data["none"] = none;
    context->saved_data["rows"] = rows > 0 ? 0 : values.size(0);
    return through_rows(values, chosen, none, rows);
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    return {through_rows(gradients[0], context->get_saved_variables()[0],
                         context->saved_data["none"].toInt(), context->saved_data["rows"].toInt()),
            {},
            {},
            {}};
  }
};

}  // namespace

at::Tensor sum_rows(const at::Tensor& table, const at::Tensor& chosen, int none) {
  return ThroughRows::apply(table, chosen.to(at::kInt).contiguous(), none, 0);
}

at::Tensor spread_rows(const at::Tensor& values, const at::Tensor& chosen, int64_t rows) {
  return ThroughRows::apply(values, chosen.to(at::kInt).contiguous(), -1, rows);
}

}  // namespace shahmat
