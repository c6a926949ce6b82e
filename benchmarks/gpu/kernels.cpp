#include <ATen/ATen.h>

#include "base/text.h"
#include "benchmarks/gpu/checks.h"
#include "benchmarks/gpu/samples.h"
#include "nn/batching/lane.h"
#include "nn/cuda/device_lane.h"
#include "nn/families/pieces/torch/found_records.h"
#include "nn/families/resnet/torch/fused_kernels.h"
#include "nn/families/resnet/tower_weights.h"
#include "nn/models/model.h"
#include "nn/probe/probe.h"
#include "nn/torch/transfers.h"
#include "training/step/training_check.h"

namespace shahmat::gpu_check {

namespace {

void run_once(const Setup& setup, const Architecture& shape, const DevicePath& path,
              Report& report) {
  InputBatch inputs(encoder_for(shape, path.operators()));
  const ProbePositions positions(37);
  for (const Leaf& leaf : positions.leaves()) inputs.add(leaf.history, leaf.moves);
  const at::Device device = torch_device(setup.devices[0]);
  const InputTensors batch = InputTensors::of(inputs, device);
  const at::Tensor values = at::empty({inputs.size, kValuesPerPosition}, device);
  const at::Tensor priors = at::zeros({batch.moves.size(0)}, device);
  const auto uploaded = uploader_for(probe_network(shape), path)(setup.devices[0]);
  const auto working = uploaded->computing_in(scalar_type(path.precision));
  working->copy_weights(*uploaded);
  working->evaluate(batch, values, priors);
  report.at_most(concat(short_name(shape), " in ", path.name(), ", error in the sum of all priors"),
                 (priors.sum() - inputs.size).abs().item<double>(), 0.001);
}

// Random games have promotions, pins and checks enough.
void check_records(const Setup& setup, Report& report) {
  InputBatch boards(pieces::board_encoder()), expected(pieces::encoder());
  const ProbePositions positions(setup.on_gpu() ? 2003 : 203);
  for (const Leaf& leaf : positions.leaves()) {
    boards.add(leaf.history, leaf.moves);
    expected.add(leaf.history, leaf.moves);
  }
  const InputTensors seen =
      pieces::with_records(InputTensors::of(boards, torch_device(setup.devices[0])));
  const InputTensors wanted = InputTensors::of(expected, at::kCPU);
  report.at_most(
      "bytes of the pieces' inputs that differ from the CPU's",
      (seen.positions.cpu().ne(wanted.positions).sum() + seen.moves.cpu().ne(wanted.moves).sum())
          .item<double>(),
      0);
}

void step_once(const Setup& setup, const Architecture& shape, Report& report) {
  const auto trainer = make_trainer(TrainerState::starting_from(random_network(shape, 1)),
                                    {.operators = Operators::ForAGpu}, setup.devices[0]);
  report.holds(concat("a step of ", short_name(shape), " is finite"),
               take_finite_step(*trainer, probe_batch(trainer->encoder(), 37), 0.001), "");
}

std::vector<Architecture> fused_shapes(const Setup& setup) {
  std::vector<Architecture> shapes = other_fused_shapes();
  shapes.insert(shapes.end(), {resnet_of(1, 64, 8), kOddShape, setup.pieces()});
  return shapes;
}

void run_without_heads(const Setup& setup, const Architecture& shape, Report& report) {
  const at::Device device = torch_device(setup.devices[0]);
  const auto sent = [&](const std::vector<float>& weights) {
    return at::tensor(weights).to(device, at::kHalf);
  };
  const FoldedResnet folded = fold_resnet(probe_network(shape));
  at::Tensor outputs;
  if (const size_t width = tower_width(shape); width > 0) {
    outputs = run_tower(shape, sent(tower_weights(folded, width, convolves_policy(shape))),
                        InputTensors::of(probe_batch(*shape.encoder, 5).inputs, device))
                  .value;
  } else {
    outputs = at::randn({5, 8, 8, shape["width"]}).to(device, at::kHalf);
    finish_block(shape, sent(finishing_weights(folded.blocks[0])), outputs, outputs.clone());
  }
  report.holds(concat("the fused kernel of ", short_name(shape), " has finite outputs"),
               outputs.cpu().isfinite().all().item<bool>(), "");
}

}  // namespace

void run_sharing_kernels(const Setup& setup, Report& report) {
  check_records(setup, report);
  if (!fastest_path(setup.shape(), setup.devices[0]).fused) return;
  for (const Architecture& shape : fused_shapes(setup)) {
    if (shape.family == &resnet_family()) {
      run_without_heads(setup, shape, report);
    } else {
      run_once(setup, shape, {.graphs = false, .fused = true}, report);
    }
  }
}

void run_kernels(const Setup& setup, Report& report) {
  for (const Architecture& shape : {setup.shape(), kOddShape, setup.pieces()}) {
    for (const Precision precision : {Precision::Fp32, Precision::Fp16, Precision::Bf16}) {
      if (!setup.lacks(precision)) run_once(setup, shape, {precision, false}, report);
    }
  }
  for (const Architecture& shape : {setup.pieces(), Architecture(sparse_family())})
    step_once(setup, shape, report);
  check_records(setup, report);
  for (const Architecture& shape : fused_shapes(setup)) {
    if (fastest_path(shape, setup.devices[0]).fused) {
      run_once(setup, shape, {.graphs = false, .fused = true}, report);
    } else {
      report.skipped(short_name(shape) + " in fused kernels", "needs compute capability 8.0");
    }
  }
}

}  // namespace shahmat::gpu_check
