#pragma once

#include <ATen/core/Tensor.h>

#include "nn/input_batch.h"

namespace shahmat {

// An encoder's records on a device. Nothing here waits for it.
struct InputTensors {
  // On the CPU they share the batch's memory.
  static InputTensors of(const InputBatch& batch, at::Device device);

  int64_t size() const { return positions.size(0); }
  // One of the encoder's arrays: [positions, count], or [positions, most_moves, count].
  at::Tensor operator[](std::string_view name) const;
  // The same, but with a move's array as it lies in `moves`, in a row each.
  at::Tensor unpadded(std::string_view name) const;
  // These two are [positions, most_moves]. Padding has the number of some other move.
  at::Tensor is_padding() const;
  at::Tensor move_numbers() const;

  // Between a value for each row of `moves`, and [positions, most_moves].
  struct MovePlaces {
    at::Tensor positions;  // of each move; the last position, for a move that is not in use
    at::Tensor is_used;
    at::Tensor places;  // in the padded rows, or just past their end
    int64_t size, most_moves;

    at::Tensor padded(const at::Tensor& values, float padding) const;
    at::Tensor unpadded(const at::Tensor& values) const;
  };
  MovePlaces move_places() const;

  const Encoder* encoder = nullptr;
  at::Tensor positions, moves;  // a row of bytes each. A lane has more moves than are in use
  at::Tensor move_starts;       // for each position, and then the end of the last
  int64_t most_moves = kMaxMoves;
};

}  // namespace shahmat
