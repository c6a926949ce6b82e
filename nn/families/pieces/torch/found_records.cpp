#include "nn/families/pieces/torch/found_records.h"

#include <ATen/ATen.h>

#include "nn/families/pieces/kernels/find_records.h"
#include "nn/torch/launch_like.h"

namespace shahmat::pieces {

InputTensors with_records(const InputTensors& inputs) {
  if (inputs.encoder != &board_encoder()) return inputs;
  InputTensors found = inputs;
  found.encoder = &encoder();
  // The padding must name rows that exist.
  found.positions = inputs.positions.new_zeros({inputs.size(), sizeof(PositionRecord)});
  found.moves = inputs.moves.new_zeros({inputs.moves.size(0), sizeof(MoveRecord)});
  launch_beside(inputs.positions, inputs.size(),
                kernels::FindRecords{
                    address<Position>(inputs.positions), address<Move>(inputs.moves),
                    address<uint32_t>(inputs.move_starts), address<PositionRecord>(found.positions),
                    address<MoveRecord>(found.moves)});
  return found;
}

}  // namespace shahmat::pieces
