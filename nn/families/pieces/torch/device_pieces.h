#pragma once

#include "nn/torch/family_model.h"

namespace shahmat::pieces {

// The whole network as one kernel, for a shape that has a fused_width().
FamilyModel::Uploader fused_uploader(const Network& network);

}  // namespace shahmat::pieces
