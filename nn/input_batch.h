#pragma once

#include "nn/encoder.h"

namespace shahmat {

// An encoder's records of some positions. The vectors of records may be longer than what is in use.
struct InputBatch {
  explicit InputBatch(const Encoder& by) : encoder(&by) {}

  void clear();
  void add(History history, std::span<const Move> legal_moves);

  const Encoder* encoder;
  int64_t size = 0;
  int64_t most_moves = 0;
  std::vector<std::byte> positions, moves;
  std::vector<uint32_t> move_starts{0};  // for each position, and then the end of the last
};

}  // namespace shahmat
