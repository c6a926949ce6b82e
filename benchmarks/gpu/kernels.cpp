#include <ATen/ATen.h>

#include "base/text.h"
#include "benchmarks/gpu/checks.h"
#include "benchmarks/gpu/samples.h"
#include "nn/batching/lane.h"
#include "nn/families/resnet/torch/resnet_model.h"
#include "nn/probe/probe.h"
#include "nn/torch/transfers.h"

namespace shahmat::gpu_check {

void run_kernels(const Setup& setup, Report& report) {
  InputBatch inputs(*setup.shape().encoder);
  const ProbePositions positions(37);
  for (const Leaf& leaf : positions.leaves()) inputs.add(leaf.history, leaf.moves);
  const at::Device device = torch_device(setup.devices[0]);
  const InputTensors batch = InputTensors::of(inputs, device);
  const at::Tensor values = at::empty({inputs.size, kValuesPerPosition}, device);
  const at::Tensor priors = at::empty({batch.moves.size(0)}, device);
  for (const Architecture& shape : {setup.shape(), kOddShape}) {
    const auto exact = resnet_uploader(probe_network(shape))(setup.devices[0]);
    for (const Precision precision : {Precision::Fp32, Precision::Fp16, Precision::Bf16}) {
      if (setup.lacks(precision)) continue;
      const auto working = exact->computing_in(scalar_type(precision));
      working->copy_weights(*exact);
      working->evaluate(batch, values, priors.zero_());
      report.at_most(
          concat(short_name(shape), " in ", name_of(precision), ", error in the sum of all priors"),
          (priors.sum() - inputs.size).abs().item<double>(), 0.001);
    }
  }
}

}  // namespace shahmat::gpu_check
