#include "nn/families/sparse/inputs/computed_attacks.h"

#include "tests/support/support.h"

namespace shahmat {
namespace {

namespace computed = sparse::computed;

TEST(ComputedAttacks, AreThoseOfTheTables) {
  Random random(1);
  for (Square square = 0; square < 64; ++square) {
    SCOPED_TRACE(square);
    ASSERT_EQ(computed::attacks_of<Knight>(square, 0), knight_attacks(square));
    ASSERT_EQ(computed::attacks_of<King>(square, 0), king_attacks(square));
    ASSERT_EQ(computed::diagonals(square), diagonals(square));
    ASSERT_EQ(computed::straights(square), straights(square));
    for (Square other = 0; other < 64; ++other)
      ASSERT_EQ(computed::between(square, other), between(square, other)) << other;
    for (int board = 0; board < 400; ++board) {
      Bitboard occupied = random();
      for (int thinning = 0; thinning < board % 5; ++thinning) occupied &= random();
      ASSERT_EQ(computed::attacks_of<Bishop>(square, occupied), bishop_attacks(square, occupied));
      ASSERT_EQ(computed::attacks_of<Rook>(square, occupied), rook_attacks(square, occupied));
      ASSERT_EQ(computed::attacks_of<Queen>(square, occupied), attacks_of<Queen>(square, occupied));
    }
  }
}

}  // namespace
}  // namespace shahmat
