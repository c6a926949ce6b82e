#pragma once

#include "nn/families/resnet/resnet_family.h"
#include "nn/torch/family_model.h"

namespace shahmat {

const FamilyModel& resnet_model();

// The resnet with its batch norm folded in: convolutions and products by LibTorch, channels last,
// and all else by our kernels.
FamilyModel::Uploader resnet_uploader(const Network& network);
// The same, with one kernel for the whole tower; or if it is too wide, for the end of each block.
FamilyModel::Uploader fused_resnet_uploader(const Network& network);

// For each policy_output(): where its logit is in a position's row of the policy. On the CPU.
at::Tensor places_of_logits(const Architecture& shape);

}  // namespace shahmat
