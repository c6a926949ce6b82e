#include "nn/input_batch.h"

#include <algorithm>

namespace shahmat {

void InputBatch::clear() {
  size = most_moves = 0;
  move_starts.resize(1);
}

void InputBatch::add(History history, std::span<const Move> legal_moves) {
  // They never shrink, so that a batch that is used again is not filled with zeros again.
  const auto room = [](std::vector<std::byte>& records, size_t first, size_t count, size_t bytes) {
    records.resize(std::max(records.size(), (first + count) * bytes));
    return records.data() + first * bytes;
  };
  encoder->encode(history, legal_moves, room(positions, size++, 1, encoder->position_bytes),
                  room(moves, move_starts.back(), legal_moves.size(), encoder->move_bytes));
  move_starts.push_back(move_starts.back() + legal_moves.size());
  most_moves = std::max<int64_t>(most_moves, std::ssize(legal_moves));
}

}  // namespace shahmat
