#pragma once

#include <array>
#include <span>
#include <string_view>

#include "engine/board/position.h"
#include "nn/families/sparse/inputs/feature_sets.h"

// The inputs and outputs of the sparse network. Everything is seen from the mover's side, with the
// files mirrored when the mover's king is on the queen side. docs/networks.md lists the features.
namespace shahmat::sparse {

constexpr std::string_view kFeatureSet = kFeatureSets.back().name;
constexpr int kMaxWidth = 4096;

constexpr int kInputRows = kInputTables.rows();
constexpr int kOutputRows = kOutputTables.rows();
constexpr bool kHasLaterHeads = kOutputTables.find(kLaterHeads).is_listed();
constexpr int kPhaseRows = kOutputTables.find(kLaterHeads).first;
constexpr int kContextRows = kOutputTables.find(kContext).first;
constexpr int kMoveClasses = kClassTables.rows();
constexpr int kScalarClasses = kFeatureSets.back().scalar_classes.rows();
constexpr size_t kScalarsPerMove = kFeatureSets.back().scalar_classes.slots();

// What the models and evaluators take for granted.
static_assert(kInputTables.tables()[0].name == kBias.name);
static_assert(kOutputTables.tables()[0].name == kFirstHeads.name);
static_assert(kOutputTables.tables().back().name == kContext.name);
static_assert(kOutputTables.find(kOrigin).is_listed() &&
              kOutputTables.find(kDestination).is_listed());

struct MoveFeatures {
  uint16_t origin;  // its origin row's place among the output rows
  std::array<uint16_t, kClassTables.slots()> classes;
};

// No piece has more than seven rows of its own, and the rest of the position has 16.
constexpr size_t kMaxInputs = 7 * 32 + 16;
constexpr size_t kPositionOutputs = kHeadRows + kMoveUnits;
constexpr size_t kMostOrigins = 16;
constexpr size_t kMaxOutputs = kPositionOutputs + kMostOrigins + kMaxMoves;

struct FeatureRows {
  FixedVector<uint16_t, kMaxInputs> inputs;
  // The heads, the context, an origin for each of the mover's pieces, then a destination for each
  // move.
  FixedVector<uint16_t, kMaxOutputs> outputs;
};

struct Features : FeatureRows {
  FixedVector<MoveFeatures, kMaxMoves> moves;
};

void extract_features(const Position& position, std::span<const Move> moves, Features& features);

// What turns a square to the mover's view, by exclusive or.
constexpr int view_of(const Position& position) {
  return (position.mover() == White ? 0 : 56) ^
         (file_of(position.king(position.mover())) < 4 ? 7 : 0);
}

// What is found on the way to the features, for an encoder that builds on them.
struct Groundwork {
  using MoveAttacks = std::array<Bitboard, kMaxMoves>;

  // For each input row, the square of the piece that it tells of, or kNoSquare. A king has the rows
  // of its shelter, and of the attack on it.
  std::array<uint8_t, kMaxInputs> owners;
  std::array<Bitboard, 64> attacks;  // of the piece that stands there
  MoveAttacks attacks_after;         // of the piece that moves, from Move::to()
};
constexpr size_t kMostRowsOfAPiece = 9;
constexpr size_t kRowsOfNoPiece = 6;

void extract_features(const Position& position, std::span<const Move> moves, Features& features,
                      Groundwork& groundwork);

// A move's logit but for the move layer: its two rows' products, plus its classes' scalars.
inline float move_logit(const MoveFeatures& move, float destination_dot, const float* dots,
                        const float* classes) {
  float logit = destination_dot + dots[move.origin];
  for (size_t i = 0; i < kScalarsPerMove; ++i) logit += classes[move.classes[i]];
  return logit;
}

}  // namespace shahmat::sparse
