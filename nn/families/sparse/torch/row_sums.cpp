#include "nn/families/sparse/torch/row_sums.h"

#include <ATen/ATen.h>

#include "nn/families/sparse/kernels/rows.h"
#include "nn/families/sparse/torch/through_rows.h"
#include "nn/torch/launch_like.h"

namespace shahmat {
namespace {

at::Tensor pass_in_plain_kernels(const at::Tensor& given, const at::Tensor& chosen, int64_t none,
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

}  // namespace

at::Tensor sum_rows(const at::Tensor& table, const at::Tensor& chosen, int none) {
  return ThroughRows<pass_in_plain_kernels>::apply(table, chosen.to(at::kInt).contiguous(), none,
                                                   0);
}

at::Tensor spread_rows(const at::Tensor& values, const at::Tensor& chosen, int64_t rows) {
  return ThroughRows<pass_in_plain_kernels>::apply(values, chosen.to(at::kInt).contiguous(), -1,
                                                   rows);
}

}  // namespace shahmat
