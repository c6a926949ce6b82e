#pragma once

#include "engine/board/move.h"
#include "nn/families/sparse/inputs/table_list.h"

// Every table of the sparse network, and the sets that list them. docs/networks.md defines the
// coordinates. The tables are designed by hand; only their rows' values are learned.
//
// Several take their idea from hand-written evaluations, Stockfish's classical one above all:
// mobility that leaves out what enemy pawns attack, the kinds of pawns, the kings' distances to the
// square before a passed pawn, the pawns before a king, safe checks, a king's attackers and the
// weak squares beside it, pins to the queen, a rook's file, and the pawns on a bishop's shade.
namespace shahmat::sparse {

constexpr int kSides = 2;                   // the mover, then the other
constexpr int kOfficers = kPieceTypes - 1;  // the types but the pawn
constexpr int kPawnRanks = 6;
constexpr int kAttackerClasses = 6;  // none, pawn, knight or bishop, rook, queen, king
constexpr int kStatuses = 11 * 4;    // how a square is attacked, and how it is defended
constexpr int kArmies = 2 * 3 * 4;   // a side's queens, rooks and minor pieces
constexpr int kClockStep = 10;       // plies of the fifty-move count that share a row
constexpr int kHeadRows = 4;         // win, draw, loss, moves left
constexpr int kMoveUnits = 16;       // of the small layer that each move goes through

// Input rows.
inline constexpr Table kBias{"bias"};
inline constexpr Table kSquare{"square", {kSides, kPieceTypes, 64}};
inline constexpr Table kStatus{"status", {kSides, kPieceTypes, kStatuses}};
// Squares reached.
inline constexpr Table kMobility{"mobility", {kSides, kOfficers, 16}};
// A bit for each right.
inline constexpr Table kCastling{"castling", {16}};
inline constexpr Table kClock{"clock", {11}};
// What lies ahead; no neighbour, one, or one abreast; blocked.
inline constexpr Table kPawn{"pawn", {kSides, kPawnRanks, 6, 3, 2}};
// The enemy king's distance to the square ahead; half its own king's.
inline constexpr Table kPasser{"passer", {kSides, kPawnRanks, 6, 4}};
// Ranks short of the enemy king, from -2; files from it.
inline constexpr Table kApproach{"approach", {kSides, kOfficers, 8, 5}};
// The file, from the edge inwards; how far ahead of the king its own first pawn is; the enemy's.
inline constexpr Table kShelter{"shelter", {kSides, 3, 6, 6}};
// A bit for each type with a safe check; whether the queen has one beside the king; flights.
inline constexpr Table kSafeChecks{"safe checks", {kSides, 16, 2, 3}};
// Pieces that attack beside the enemy king; having a queen; weak squares beside that king.
inline constexpr Table kPressure{"pressure", {kSides, 5, 2, 5}};
// Bishop, rook or queen to the king, or bishop or rook to the queen; own piece between; its type.
inline constexpr Table kPin{"pin", {kSides, 5, 2, kPieceTypes}};
// An own pawn on it; an enemy pawn.
inline constexpr Table kRookFile{"rook file", {kSides, 2, 2}};
// Own pawns on it.
inline constexpr Table kBishopShade{"bishop shade", {kSides, 8}};
inline constexpr Table kArmyPair{"armies", {kArmies, kArmies}};
inline constexpr Table kPawnCounts{"pawn counts", {9, 9}};
inline constexpr Table kBishopPairing{"bishop pairing", {10}};

// Output rows. The number of pieces chooses the first set of heads, or one of the later.
inline constexpr Table kFirstHeads{"first heads", {kHeadRows}};
inline constexpr Table kLaterHeads{"later heads", {5, kHeadRows}};
inline constexpr Table kOrigin{"origin", {kPieceTypes, 64}};
inline constexpr Table kDestination{"destination", {kPieceTypes, 64}};
// What the move layer's units are told about the whole position.
inline constexpr Table kContext{"context", {kMoveUnits}};

// Classes of moves.
// The victim, if any; the destination's status.
inline constexpr Table kExchange{"exchange", {kPieceTypes, NoPiece + 1, kStatuses}};
// The origin's status; the destination's attacker.
inline constexpr Table kEscape{"escape", {kPieceTypes, kStatuses, kAttackerClasses}};
// A bit for each kind of target; whether the mover attacks the destination twice; its attacker.
inline constexpr Table kThreat{"threat", {Move::kKinds, 32, 2, kAttackerClasses}};
// What it alone guards; what it hides from its own sliders; and from the enemy's.
inline constexpr Table kDuty{"duty", {kPieceTypes, 3, 4, 3}};
// The mover's first other attacker of the destination, and their number; the same for the enemy.
inline constexpr Table kContest{"contest", {kPieceTypes, kAttackerClasses, 3, kAttackerClasses, 4}};
// Loose pieces that it will attack; others; squares beside the king; guarding a hanging piece.
inline constexpr Table kAim{"aim", {kPieceTypes, 3, 3, 4, 2}};
// Safe squares before, and after. For a pawn: its new rank, and what lies ahead.
inline constexpr Table kFreedom{"freedom", {kPieceTypes, 8, 8}};
inline constexpr Table kQuiet{"quiet"};
// Whether the victim attacks the king; a rook or queen; a loose piece; alone guards a piece.
inline constexpr Table kCapture{"capture", {kPieceTypes, 2, 2, 2, 2}};
// The king's flights; whether it can be blocked; who can take the piece; whether it is supported.
inline constexpr Table kCheck{"check", {kPieceTypes, 4, 2, 3, 2}};

struct FeatureSet {
  std::string_view name;  // stored in network files
  TableList inputs, outputs;
  TableList scalar_classes;   // each has a scalar that goes straight to the move's logit
  TableList layer_classes{};  // each has a row in the move layer; the scalar classes come first
};

inline constexpr FeatureSet kAttacks1{
    .name = "attacks-1",
    .inputs = TableList().then({kBias, kSquare, kStatus, kMobility, kCastling, kClock}),
    .outputs = TableList().then({kFirstHeads, kOrigin, kDestination}),
    .scalar_classes = TableList().then({kExchange, kEscape, kThreat})};

inline constexpr FeatureSet kAttacks2{
    .name = "attacks-2",
    .inputs = kAttacks1.inputs
                  .then_by_side({kPawn, kPasser, kApproach, kShelter, kSafeChecks, kPressure, kPin,
                                 kRookFile, kBishopShade})
                  .then({kArmyPair, kPawnCounts, kBishopPairing}),
    .outputs = kAttacks1.outputs.then({kLaterHeads}),
    .scalar_classes = kAttacks1.scalar_classes};

inline constexpr FeatureSet kAttacks3{
    .name = "attacks-3",
    .inputs = kAttacks2.inputs,
    .outputs = kAttacks2.outputs.then({kContext}),
    .scalar_classes = kAttacks2.scalar_classes,
    .layer_classes = kAttacks2.scalar_classes.then({kDuty, kContest, kAim, kFreedom})
                         .then_one_of({kQuiet, kCapture, kCheck})};

// Files hold these sets, so none may change. To add or drop a table, put a new set last: that is
// the one extracted, and networks of the others are converted to it as they are read.
inline constexpr std::array kFeatureSets{kAttacks1, kAttacks2, kAttacks3};

inline constexpr TableList kInputTables = kFeatureSets.back().inputs;
inline constexpr TableList kOutputTables = kFeatureSets.back().outputs;
inline constexpr TableList kClassTables = kFeatureSets.back().layer_classes;

}  // namespace shahmat::sparse
