#pragma once

#include <ATen/core/Tensor.h>

// On our own kernels, since LibTorch's sort the rows, or give each short one a whole block. Both
// add in fp32, and each is the other's backward pass.
namespace shahmat {

// For each row of `chosen`, the sum of the table's rows that it names, but for `none`.
at::Tensor sum_rows(const at::Tensor& table, const at::Tensor& chosen, int none = -1);
// A table of so many rows, to which each row of `values` is added wherever `chosen` says.
at::Tensor spread_rows(const at::Tensor& values, const at::Tensor& chosen, int64_t rows);

}  // namespace shahmat
