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
enum Slot : uint8_t { Exchange, Escape, Threat, Duty, Contest, Aim, Freedom, Forcing };
constexpr std::array kFirstClasses{kExchangeClasses, kEscapeClasses,  kThreatClasses,
                                   kDutyClasses,     kContestClasses, kAimClasses,
                                   kFreedomClasses,  kQuietClass,     kMoveClasses};

Classes classes_of(const Position& position, Move move) {
  Features features;
  extract_features(position, std::array{move}, features);
  return features.moves[0].classes;
}

// Counted from the first class of the slot.
int class_of(std::string_view fen, std::string_view move, Slot slot) {
  const Position position = parse_fen(fen);
  return classes_of(position, find_uci_move(position, move))[slot] - kFirstClasses[slot];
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
  EXPECT_EQ(class_of("4k3/8/8/8/4N3/8/8/4R1K1 w - -", "e4c3", Duty), (Knight * 3 * 4 + 3) * 3);
  // It hides its queen from the rook, and the undefended rook from its queen.
  EXPECT_EQ(class_of("4r1k1/8/8/8/4N3/8/8/4Q1K1 w - -", "e4c3", Duty),
            (Knight * 3 * 4 + 1) * 3 + 2);
  // It alone guards the attacked bishop.
  EXPECT_EQ(class_of("2r3k1/8/8/2B5/4N3/8/8/6K1 w - -", "e4g3", Duty), (Knight * 3 + 2) * 4 * 3);
}

TEST(MoveClasses, CountARookThatStandsBehindAnother) {
  const auto against_one_rook = [](int helpers) {
    return ((Rook * kAttackerClasses * 3 + helpers) * kAttackerClasses + 3) * 4 + 1;
  };
  EXPECT_EQ(class_of("3r2k1/8/8/3p4/8/8/3R4/3R2K1 w - -", "d2d5", Contest), against_one_rook(1));
  EXPECT_EQ(class_of("3r2k1/8/8/3p4/8/8/3R4/2R3K1 w - -", "d2d5", Contest), against_one_rook(0));
  EXPECT_EQ(class_of("3r2k1/8/8/3p4/8/8/3R4/2R3K1 w - -", "d2d3", Contest), 0);
}

TEST(MoveClasses, SeeAForkAndAPassedPawn) {
  EXPECT_EQ(class_of("r3k3/8/8/3N4/8/8/8/4K3 w - -", "d5c7", Aim), (Knight * 9 + 2 * 3) * 4 * 2);
  EXPECT_EQ(class_of("4k3/7p/8/P7/8/8/6P1/4K3 w - -", "a5a6", Freedom), 5 * 8);
  EXPECT_EQ(class_of("4k3/7p/8/P7/8/8/6P1/4K3 w - -", "g2g3", Freedom), 2 * 8 + 2);
}

TEST(MoveClasses, TellAMateOnTheBackRankFromOtherChecks) {
  const auto check = [](int flights, int blockable, int takers) {
    return kCheckClasses - kQuietClass + (((Rook * 4 + flights) * 2 + blockable) * 3 + takers) * 2;
  };
  EXPECT_EQ(class_of("6k1/5ppp/8/8/8/8/8/R5K1 w - -", "a1a8", Forcing), check(0, 0, 0));
  EXPECT_EQ(class_of("6k1/5pp1/7p/8/8/8/8/R5K1 w - -", "a1a8", Forcing), check(1, 0, 0));
  EXPECT_EQ(class_of("6k1/4bppp/8/8/8/8/8/R5K1 w - -", "a1a8", Forcing), check(0, 1, 0));
  EXPECT_EQ(class_of("6k1/1b3ppp/8/8/8/8/8/R5K1 w - -", "a1a8", Forcing), check(0, 1, 2));
  EXPECT_EQ(class_of("6k1/5ppp/8/8/8/8/8/R5K1 w - -", "a1a7", Forcing), 0);
}

RC_GTEST_PROP(MoveClasses, KeepToTheRangesOfTheirSlots, (uint64_t seed, uint8_t plies)) {
  for (const Classes& classes : all_classes(random_game(seed, plies).position())) {
    for (size_t slot = 0; slot < classes.size(); ++slot) {
      RC_ASSERT(classes[slot] >= kFirstClasses[slot]);
      RC_ASSERT(classes[slot] < kFirstClasses[slot + 1]);
    }
  }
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
    RC_ASSERT((classes_of(position, move)[Forcing] >= kCheckClasses) ==
              contains(after.attackers(~after.mover(), after.king(after.mover()), after.occupied()),
                       move.to()));
  }
}

}  // namespace
}  // namespace shahmat::sparse
