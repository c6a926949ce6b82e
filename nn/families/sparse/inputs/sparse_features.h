#pragma once

#include <array>
#include <span>
#include <string_view>

#include "engine/board/position.h"

// The inputs and outputs of the sparse network. Everything is seen from the mover's side, with the
// files mirrored when the mover's king is on the queen side. docs/networks.md lists the features.
namespace shahmat::sparse {

// Stored in network files: a change to the features needs a new name beside this one.
constexpr std::string_view kFeatureSet = "attacks-3";

constexpr int kMaxWidth = 4096;

constexpr int kAttackerClasses = 6;  // none, pawn, knight or bishop, rook, queen, king
constexpr int kStatuses = 11 * 4;    // how a square is attacked, and how it is defended
constexpr int kMobilities = 16;
constexpr int kClockStep = 10;  // plies of the fifty-move count that share a row

constexpr int kBiasRow = 0;
constexpr int kSquareRows = kBiasRow + 1;
constexpr int kStatusRows = kSquareRows + 2 * kPieceTypes * 64;
constexpr int kMobilityRows = kStatusRows + 2 * kPieceTypes * kStatuses;
constexpr int kCastlingRows = kMobilityRows + 2 * (kPieceTypes - 1) * kMobilities;
constexpr int kClockRows = kCastlingRows + 16;
constexpr int kStructureRows = kClockRows + 11;

// From kStructureRows on, the mover has a block of these, and then the other side.
constexpr int kPawnRows = 0;
constexpr int kPasserRows = kPawnRows + 6 * 6 * 3 * 2;
constexpr int kApproachRows = kPasserRows + 6 * 6 * 4;
constexpr int kShelterRows = kApproachRows + (kPieceTypes - 1) * 8 * 5;
constexpr int kCheckRows = kShelterRows + 3 * 6 * 6;
constexpr int kPressureRows = kCheckRows + 16 * 2 * 3;
constexpr int kPinRows = kPressureRows + 5 * 2 * 5;
constexpr int kFileRows = kPinRows + 5 * 2 * kPieceTypes;
constexpr int kSideRows = kFileRows + 4 + 8;

constexpr int kArmies = 2 * 3 * 4;
constexpr int kArmyRows = kStructureRows + 2 * kSideRows;
constexpr int kPawnCountRows = kArmyRows + kArmies * kArmies;
constexpr int kBishopRows = kPawnCountRows + 9 * 9;
constexpr int kInputRows = kBishopRows + 10;

constexpr int kHeadRows = 4;  // win, draw, loss, moves left
constexpr int kOriginRows = kHeadRows;
constexpr int kDestinationRows = kOriginRows + kPieceTypes * 64;
// The number of pieces chooses among sets of heads. The first set is at row 0, and the rest here.
constexpr int kPhases = 6;
constexpr int kPhaseRows = kDestinationRows + kPieceTypes * 64;
// Each move goes through a small layer, whose units these rows tell about the whole position.
constexpr int kContextRows = kPhaseRows + (kPhases - 1) * kHeadRows;
constexpr int kMoveUnits = 16;
constexpr int kOutputRows = kContextRows + kMoveUnits;

constexpr int kExchangeClasses = 0;
constexpr int kEscapeClasses = kExchangeClasses + kPieceTypes * (NoPiece + 1) * kStatuses;
constexpr int kThreatClasses = kEscapeClasses + kPieceTypes * kStatuses * kAttackerClasses;
constexpr int kDutyClasses = kThreatClasses + Move::kKinds * 32 * 2 * kAttackerClasses;
constexpr int kContestClasses = kDutyClasses + kPieceTypes * 3 * 4 * 3;
constexpr int kAimClasses =
    kContestClasses + kPieceTypes * kAttackerClasses * 3 * kAttackerClasses * 4;
constexpr int kFreedomClasses = kAimClasses + kPieceTypes * 9 * 4 * 2;
constexpr int kQuietClass = kFreedomClasses + kPieceTypes * 8 * 8;
constexpr int kCaptureClasses = kQuietClass + 1;
constexpr int kCheckClasses = kCaptureClasses + kPieceTypes * 8 * 2;
constexpr int kMoveClasses = kCheckClasses + kPieceTypes * 4 * 2 * 3 * 2;
// A move's first classes also have a scalar each, which goes straight to its logit.
constexpr size_t kScalarsPerMove = 3;
constexpr int kScalarClasses = kDutyClasses;

struct MoveFeatures {
  uint16_t origin;  // its origin row's place among the output rows
  std::array<uint16_t, 8> classes;
};

constexpr size_t kMaxInputs = 7 * 32 + 16;
constexpr size_t kPositionOutputs = kHeadRows + kMoveUnits;
constexpr size_t kMaxOutputs = kPositionOutputs + 16 + kMaxMoves;

struct Features {
  FixedVector<uint16_t, kMaxInputs> inputs;
  // The heads, the context, an origin for each of the mover's pieces, then a destination for each
  // move.
  FixedVector<uint16_t, kMaxOutputs> outputs;
  FixedVector<MoveFeatures, kMaxMoves> moves;
};

void extract_features(const Position& position, std::span<const Move> moves, Features& features);

// A move's logit but for the move layer: its two rows' products, plus its classes' scalars.
inline float move_logit(const MoveFeatures& move, float destination_dot, const float* dots,
                        const float* classes) {
  float logit = destination_dot + dots[move.origin];
  for (size_t i = 0; i < kScalarsPerMove; ++i) logit += classes[move.classes[i]];
  return logit;
}

}  // namespace shahmat::sparse
