#include <ATen/ATen.h>

#include "base/text.h"
#include "benchmarks/gpu/checks.h"
#include "benchmarks/gpu/samples.h"
#include "nn/batching/lane.h"
#include "nn/cuda/device_resnet.h"
#include "nn/network/input_batch.h"
#include "nn/probe/probe.h"
#include "nn/torch/transfers.h"

namespace shahmat::gpu_check {

void run_kernels(const Setup& setup, Report& report) {
  InputBatch inputs(Family::Resnet);
  const ProbePositions positions(37);
  for (const Leaf& leaf : positions.leaves()) inputs.add(leaf.history, leaf.moves);
  const at::Device device = torch_device(setup.devices[0]);
  const auto moves = std::ssize(inputs.policy_outputs.items);
  const BatchTensors batch{
      at::from_blob(inputs.planes.data(), {inputs.size, kPackedWords}, at::kLong).to(device),
      at::from_blob(inputs.policy_outputs.starts.data(), {inputs.size + 1}, at::kLong)
          .to(device, at::kInt),
      at::from_blob(inputs.policy_outputs.items.data(), {moves}, at::kShort).to(device),
      at::empty({inputs.size, kValuesPerPosition}, device), at::empty({moves}, device)};
  for (const NetworkShape& shape : {setup.shape(), kOddShape}) {
    const DeviceResnet exact(shape, fold_resnet(probe_network(shape)), setup.devices[0]);
    for (const Precision precision : {Precision::Fp32, Precision::Fp16, Precision::Bf16}) {
      if (setup.lacks(precision)) continue;
      const DeviceResnet working(exact, scalar_type(precision), own_kernels());
      working.copy_weights(exact);
      batch.priors.zero_();
      working.evaluate(batch, inputs.size);
      report.at_most(
          concat(short_name(shape), " in ", name_of(precision), ", error in the sum of all priors"),
          (batch.priors.sum() - inputs.size).abs().item<double>(), 0.001);
    }
  }
}

}  // namespace shahmat::gpu_check
