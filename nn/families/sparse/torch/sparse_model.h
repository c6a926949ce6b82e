#pragma once

#include "nn/families/sparse/sparse_family.h"
#include "nn/torch/family_model.h"

namespace shahmat {

const FamilyModel& sparse_model();

Heads sparse_forward_packed(const Tensors& tensors, const InputTensors& inputs, Pass pass);
// These two are for the CPU alone, and not in the GPU check's build. Autograd sees neither.
Heads sparse_evaluate_fused(const Tensors& tensors, const InputTensors& inputs);
std::unique_ptr<DirectGradient> sparse_gradient(const Architecture& shape);

// [positions, kMaxInputs]: which of its places for input rows a position uses.
at::Tensor is_input(const InputTensors& inputs);

// From a sparse network's four head outputs, its direct path from the inputs to the value, and the
// worth of each move.
Heads sparse_outputs(const Tensors& tensors, const at::Tensor& policy, const at::Tensor& heads,
                     const at::Tensor& direct, const at::Tensor& worths);

}  // namespace shahmat
