#include <set>

#include "engine/board/movegen.h"
#include "engine/board/symmetry.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "nn/families/sparse/inputs/sparse_features.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat::sparse {
namespace {

using Classes = decltype(MoveFeatures::classes);

Classes classes_of(const Position& position, Move move) {
  Features features;
  extract_features(position, std::array{move}, features);
  return features.moves[0].classes;
}

template <const Table& Which>
void expect_class(std::string_view fen, std::string_view move, auto... coordinates) {
  const Position position = parse_fen(fen);
  EXPECT_EQ(classes_of(position, find_uci_move(position, move))[kClassTables.find(Which).slot],
            (row_in<kClassTables, Which>(coordinates...)))
      << fen << ", " << move;
}

std::multiset<Classes> all_classes(const Position& position) {
  Features features;
  extract_features(position, legal_moves(position), features);
  std::multiset<Classes> all;
  for (const MoveFeatures& move : features.moves) all.insert(move.classes);
  return all;
}

TEST(MoveClasses, KnowWhatAPieceHidesAndGuards) {
  // The knight uncovers a check.
  expect_class<kDuty>("4k3/8/8/8/4N3/8/8/4R1K1 w - -", "e4c3", Knight, 0, 3, 0);
  // It hides its queen from the rook, and the undefended rook from its queen.
  expect_class<kDuty>("4r1k1/8/8/8/4N3/8/8/4Q1K1 w - -", "e4c3", Knight, 0, 1, 2);
  // It alone guards the attacked bishop.
  expect_class<kDuty>("2r3k1/8/8/2B5/4N3/8/8/6K1 w - -", "e4g3", Knight, 2, 0, 0);
}

TEST(MoveClasses, CountARookThatStandsBehindAnother) {
  expect_class<kContest>("3r2k1/8/8/3p4/8/8/3R4/3R2K1 w - -", "d2d5", Rook, 0, 1, 3, 1);
  expect_class<kContest>("3r2k1/8/8/3p4/8/8/3R4/2R3K1 w - -", "d2d5", Rook, 0, 0, 3, 1);
  expect_class<kContest>("3r2k1/8/8/3p4/8/8/3R4/2R3K1 w - -", "d2d3", 0, 0, 0, 0, 0);
}

TEST(MoveClasses, SeeAForkAndAPassedPawn) {
  expect_class<kAim>("r3k3/8/8/3N4/8/8/8/4K3 w - -", "d5c7", Knight, 2, 0, 0, 0);
  expect_class<kFreedom>("4k3/7p/8/P7/8/8/6P1/4K3 w - -", "a5a6", Pawn, 5, 0);
  expect_class<kFreedom>("4k3/7p/8/P7/8/8/6P1/4K3 w - -", "g2g3", Pawn, 2, 2);
}

TEST(MoveClasses, TellAMateOnTheBackRankFromOtherChecks) {
  expect_class<kCheck>("6k1/5ppp/8/8/8/8/8/R5K1 w - -", "a1a8", Rook, 0, 0, 0, 0);
  expect_class<kCheck>("6k1/5pp1/7p/8/8/8/8/R5K1 w - -", "a1a8", Rook, 1, 0, 0, 0);
  expect_class<kCheck>("6k1/4bppp/8/8/8/8/8/R5K1 w - -", "a1a8", Rook, 0, 1, 0, 0);
  expect_class<kCheck>("6k1/1b3ppp/8/8/8/8/8/R5K1 w - -", "a1a8", Rook, 0, 1, 2, 0);
  expect_class<kQuiet>("6k1/5ppp/8/8/8/8/8/R5K1 w - -", "a1a7");
}

RC_GTEST_PROP(MoveClasses, AreAlikeInEveryMirror, (uint64_t seed, uint8_t plies)) {
  const Position position = random_game(seed, plies).position();
  RC_ASSERT(all_classes(colors_swapped(position)) == all_classes(position));
  if (Symmetry::count_for(position) > 1)
    RC_ASSERT(all_classes(Symmetry(1)(position)) == all_classes(position));
}

// The move generator is the referee.
RC_GTEST_PROP(MoveClasses, CallAMoveACheckIfThePieceGivesOne, (uint64_t seed, uint8_t plies)) {
  const Position position = random_game(seed, plies).position();
  for (const Move move : legal_moves(position)) {
    if (move.kind() == Move::kCastling) continue;
    Position after = position;
    after.play(move);
    const PlacedTable checks = kClassTables.find(kCheck);
    RC_ASSERT((classes_of(position, move)[checks.slot] >= checks.first) ==
              contains(after.attackers(~after.mover(), after.king(after.mover()), after.occupied()),
                       move.to()));
  }
}

}  // namespace
}  // namespace shahmat::sparse
