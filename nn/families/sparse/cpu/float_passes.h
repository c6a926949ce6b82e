#pragma once

#include "nn/families/sparse/sparse_family.h"
#include "nn/lesson.h"

// A sparse network in floats, one position at a time: the passes of training.
namespace shahmat::sparse {

// Its weights, or their gradient.
struct FloatTables {
  size_t width;
  std::array<float*, ChoiceWeight + 1> tensors;

  float* operator[](SparseTensor tensor) const { return tensors[tensor]; }
};

struct EncodedPosition {
  const SparseRows& rows;
  std::span<const MoveFeatures> moves;
};

inline EncodedPosition position_in(const InputBatch& batch, size_t index) {
  const auto* moves = reinterpret_cast<const MoveFeatures*>(batch.moves.data());
  return {reinterpret_cast<const SparseRows*>(batch.positions.data()) [index],
          { moves + batch.move_starts[index], moves + batch.move_starts[index + 1] }};
}

struct alignas(64) Activations {
  std::array<float, kMaxWidth> hidden;
  std::array<float, kMaxMoves * kMoveUnits> move_units;
  std::array<float, kMaxMoves> logits, priors, worths;
  std::array<float, kHeadRows> heads;  // the logits of win, draw and loss, and moves left
  float log_sum, mean_worth;
};

// A vector of hidden units for each of many positions. It is cut into strips, and the positions'
// parts of one strip lie together, so that they fit the cache whatever the width.
struct Strips {
  static constexpr size_t kLanes = 128;

  static size_t floats_for(size_t positions, size_t width) {
    return (width + kLanes - 1) / kLanes * kLanes * positions;
  }
  float* at(size_t position, size_t unit) const {
    return values + (unit / kLanes * positions + position) * kLanes + unit % kLanes;
  }

  float* values;
  size_t positions;
};

// What the backward passes leave, from which the gradients of the two wide tables are summed.
struct Traces {
  Strips hidden, d_sums;
  float* d_dots;  // kMaxOutputs for each position
};

// For each row of a table, the positions that have it.
struct RowUses {
  const uint32_t* starts;  // of each row's uses, and then the end of the last's
  const uint16_t* positions;
  const float* factors;  // null for all ones
};

struct RowRange {
  size_t first, end;
};

struct FloatPasses {
  void (*forward)(const FloatTables& weights, EncodedPosition position, Activations& activations);
  // Both passes for the lesson's position `index`. Adds to the gradients of the small tensors, and
  // writes the traces of `place`.
  LossSums (*learn)(const FloatTables& weights, const Lesson& lesson, size_t index,
                    const FloatTables& gradient, const Traces& traces, size_t place);
  // Each of the rows becomes the sum of its uses' vectors, or with `adds`, grows by that.
  void (*gather)(RowUses uses, RowRange rows, Strips vectors, size_t width, bool adds,
                 float* table);
};

// For the best instruction set of this CPU. Widths must be multiples of 64.
FloatPasses simd_float_passes();

}  // namespace shahmat::sparse
