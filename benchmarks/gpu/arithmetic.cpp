#include "benchmarks/gpu/arithmetic.h"

#include <ATen/ATen.h>

#include "base/stopwatch.h"
#include "nn/torch/transfers.h"

namespace shahmat::gpu_check {

double operations_of(const Architecture& shape) {
  const bool of_pieces = shape.family == &pieces_family();
  double products = 0;
  for (const TensorSpec& spec : tensor_layout(shape)) {
    const auto size = static_cast<double>(spec.size());
    if (spec.dims.size() == 4) {
      products += 64 * size;
    } else if (spec.dims.size() == 2 && spec.role <= TensorSpec::Hidden) {
      products += of_pieces && !spec.name.starts_with("head.") ? pieces::kMaxTokens * size : size;
    }
  }
  if (of_pieces)
    products += 2.0 * pieces::kMaxTokens * pieces::kMaxTokens * shape["width"] * shape["layers"];
  return 2 * products;
}

double measured_limit(const Setup& setup) {
  const int64_t side = setup.on_gpu() ? 8192 : 512;
  const auto options = at::device(torch_device(setup.devices[0])).dtype(at::kHalf);
  const at::Tensor left = at::randn({side, side}, options), right = at::randn_like(left);
  at::Tensor product = at::empty_like(left);
  const auto seconds_of = [&](int times) {
    const Stopwatch clock;
    for (int time = 0; time < times; ++time) at::mm_out(product, left, right.mT());
    product[0][0].item<float>();
    return clock.seconds() / times;
  };
  seconds_of(3);
  return 2 * std::pow(side, 3) / seconds_of(10);
}

}  // namespace shahmat::gpu_check
