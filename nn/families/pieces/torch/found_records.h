#pragma once

#include "nn/torch/input_tensors.h"

namespace shahmat::pieces {

// Inputs by board_encoder() become those of encoder(), on their device. Others stay as they are.
InputTensors with_records(const InputTensors& inputs);

}  // namespace shahmat::pieces
