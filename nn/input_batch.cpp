#include "nn/network/input_batch.h"

#include <algorithm>

#include "nn/encoding/lc0_policy.h"

namespace shahmat {

void InputBatch::clear() {
  size = most_moves = 0;
  input_rows.clear();
  output_rows.clear();
  move_features.clear();
  planes.clear();
  policy_outputs.clear();
}

void InputBatch::add(History history, std::span<const Move> moves) {
  ++size;
  most_moves = std::max<int64_t>(most_moves, std::ssize(moves));
  if (family == Family::Sparse) {
    sparse::Features features;
    sparse::extract_features(history.back(), moves, features);
    input_rows.add(features.inputs);
    output_rows.add(features.outputs);
    move_features.add(features.moves);
    return;
  }
  planes.push_back(encode_planes(history));
  FixedVector<uint16_t, kMaxMoves> outputs;
  for (const Move move : moves)
    outputs.push_back(static_cast<uint16_t>(policy_output(move, history.back().mover())));
  policy_outputs.add(outputs);
}

}  // namespace shahmat
