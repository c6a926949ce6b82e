#pragma once

#include "nn/families/pieces/pieces_family.h"

namespace shahmat::pieces {

// What the fused kernel pads it to, or 0 if it is too wide for that.
size_t fused_width(const Architecture& shape);
size_t unit_strips(const Architecture& shape);

// As kernels::Evaluation reads them, once they are rounded to halves.
struct FusedWeights {
  std::vector<float> tiles, facts, move_rows, relations;
};

FusedWeights fused_weights(const Network& network);

}  // namespace shahmat::pieces
