#pragma once

#include "nn/torch/family_model.h"

// For models that read lc0_encoder()'s records.
namespace shahmat {

// [positions, 8, 8, planes]. Only the bitboards go to the device.
at::Tensor input_planes(const InputTensors& inputs, at::ScalarType type);

// The policy head, from a row of logits for each position. `places` says where in it each
// policy_output() is.
at::Tensor legal_logits(const at::Tensor& rows, const at::Tensor& places,
                        const InputTensors& inputs);

}  // namespace shahmat
