#include "rundir/rating/pooling.h"

#include <gtest/gtest.h>

namespace shahmat {
namespace {

FittedRating rated(double elo, double margin, int games = 100) {
  return {elo, elo - margin, elo + margin, games};
}

// The factors are those of a printed table of Student's t.
TEST(Pooling, CoversTheSpreadOfTheSeeds) {
  EXPECT_NEAR(pooled(std::array{rated(0, 1), rated(20, 1)}).high.value_or(0), 10 + 127.06, 0.01);
  const std::array five{rated(-20, 1), rated(-10, 1), rated(0, 1), rated(10, 1), rated(20, 1)};
  EXPECT_NEAR(pooled(five).low.value_or(0), -2.776 * 7.071, 0.1);
  EXPECT_EQ(pooled(five).games, 500);
}

TEST(Pooling, IsNoSurerThanTheGames) {
  EXPECT_NEAR(pooled(std::array{rated(5, 30), rated(5, 40)}).high.value_or(0), 30, 1e-9);
  const FittedRating open = pooled(std::array{rated(0, 30), FittedRating{.elo = 900, .low = 600}});
  EXPECT_TRUE(open.low && !open.high);
}

TEST(Pooling, SpendsGamesOnTheLeastKnown) {
  const std::array seeds{rated(0, 80, 20), rated(0, 40, 80)};
  EXPECT_GT(narrowing(seeds, 0, 20), narrowing(seeds, 1, 20));
  EXPECT_NEAR(narrowing(std::array{rated(0, 80, 20)}, 0, 60), 40, 1e-9);
}

}  // namespace
}  // namespace shahmat
