#pragma once

#include "nn/kernels/launch.h"
#include "nn/kernels/warp.h"

// The arguments of the kernels that have a position to a warp. One evaluates a whole pieces
// network, with weights in the order that fused_weights.cpp gives; the others are its attention
// alone.
namespace shahmat::pieces::kernels {

// The family's constants and records, which nvcc need not compile. device_pieces.cpp holds them
// equal.
constexpr uint32_t kTokens = 32, kMostMoves = 256;
constexpr uint32_t kContextFacts = 6, kFactsOfAToken = 9;
constexpr uint32_t kClassesOfAMove = 8, kScalarClassesOfAMove = 3, kLinksOfAMove = 10;
constexpr uint32_t kLinkRoles = 4;
constexpr uint32_t kSparseHeads = 4, kSparseMoveUnits = 16;
constexpr uint32_t kRelationToPadding = 15 * 15 * 8;
constexpr float kEpsilon = 1e-5F, kScaleOfScores = 0.25F;

struct PositionInputs {
  uint16_t input_count, output_count;
  uint16_t inputs[240];
  uint16_t outputs[kSparseHeads + kSparseMoveUnits + 16 + kMostMoves];
  uint32_t attacks[kTokens];
  uint8_t places[kTokens];
  uint16_t tokens;
  uint16_t context[kContextFacts];
  uint16_t facts[kTokens][kFactsOfAToken];
};

struct MoveInputs {
  uint16_t origin;
  uint16_t rows[kClassesOfAMove + 1];
  uint8_t links[kLinksOfAMove];
};

// Channels and units go two tiles at a time: a *strip*. A row of a strip is 64 bytes, of which each
// member of a quad has the 16 that it would hold of those tiles.
constexpr uint32_t kStrip = 32;
constexpr uint32_t kNarrowest = 64, kWidest = 128, kMostUnits = 256;

// The network that is corrected, in fp32 and laid out as its own tensors are.
struct SparseBase {
  uint32_t width;  // 0 if there is none
  const warp::Floats *input_rows, *output_rows, *move_rows, *move_outputs;
  const float *input_values, *head_biases, *move_classes, *choice_weight;
};

// Where things are in a warp's shared memory.
namespace at_byte {
// Each stage has the first 12 KB for itself.
constexpr uint32_t kDots = 0;
constexpr uint32_t kNormed = 0, kRelations = 2 * kTokens * kWidest;
constexpr uint32_t kLinks = 0, kQueries = kTokens * kLinkRoles * 2 * kStrip;
// A float for each move.
constexpr uint32_t kLogits = kQueries + kTokens * 2 * 2 * kStrip;
constexpr uint32_t kWorths = kLogits + 4 * kMostMoves, kHints = kWorths + 4 * kMostMoves;
constexpr uint32_t kPooled = kHints + 4 * kMostMoves;
constexpr uint32_t kBaseOutputs = kPooled + 2 * kMostUnits;
constexpr uint32_t kEnd = kBaseOutputs + 16;
}  // namespace at_byte

struct Evaluation {
  static constexpr uint32_t kMostWarps = 4;
  static_assert(kMostWarps * at_byte::kEnd <= warp::kMostSharedBytes);

  const PositionInputs* positions;
  const MoveInputs* moves;
  const uint32_t* move_starts;
  uint32_t size;
  float *values, *priors;
  float plies_per_unit;

  uint32_t layers, heads, unit_strips;
  const warp::Words* weights;
  const warp::Words* facts;      // [row][strip]
  const warp::Words* move_rows;  // [row][strip]
  const uint16_t* relations;     // [layer][head][kRelationToPadding + 1]
  SparseBase base;

  warp::Grid grid() const {
    return {(size + kMostWarps - 1) / kMostWarps, kMostWarps, kMostWarps * at_byte::kEnd};
  }
};

// Narrower networks are padded to `Width`.
template <uint32_t Width>
struct WholeNetwork : Evaluation {};

// One layer's, in fp16, for training and for networks that are too wide for the other.
struct WarpAttention {
  static constexpr uint32_t kMostWarps = 4;

  const PositionInputs* positions;
  uint32_t size, heads;
  const uint64_t* inputs;  // [token][query, key or value][head], four channels to each
  const uint16_t* biases;  // [head][kRelationToPadding + 1]
  uint64_t* results;       // [token][head]

  warp::Grid grid() const { return {(size + kMostWarps - 1) / kMostWarps, kMostWarps, 0}; }
};

// Its results are the gradient of the inputs.
struct BackThroughWarpAttention : WarpAttention {
  const uint64_t* d_outputs;
  float* d_biases;  // so many copies, to be added to
  uint32_t copies;
};

}  // namespace shahmat::pieces::kernels
