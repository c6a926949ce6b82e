#include <gtest/gtest.h>

#include <cmath>

#include "arena/sprt.h"

namespace shahmat {
namespace {

MatchScore score_of(const Pentanomial& pairs) {
  return {pairs[2] + pairs[3] + 2 * pairs[4], pairs[1] + pairs[3],
          2 * pairs[0] + pairs[1] + pairs[2], pairs};
}

TEST(Statistics, AgreeWithFastchess) {
  // What fastchess 74deac23 computes; the SPRT is of 0 against 10.
  struct Case {
    Pentanomial pairs;
    double elo, margin, logistic, normalized;
  };
  const std::vector<Case> cases{
      {{1, 3, 8, 5, 3}, 52.5116, 83.7529, 0.2630, 0.2069},
      {{0, 12, 30, 25, 0}, 33.8128, 30.2006, 1.1630, 0.6571},
      {{45, 310, 820, 352, 61}, 8.0966, 7.0593, 2.3869, 2.3300},
      {{900, 4100, 9000, 3950, 850}, -2.3101, 2.2217, -56.6792, -26.9464},
      {{0, 0, 3, 9, 28}, 394.1107, 107.5241, 1.1346, 1.4351},
  };
  for (const Case& known : cases) {
    const EloEstimate estimate = score_of(known.pairs).open_elo();
    EXPECT_NEAR(estimate.elo, known.elo, 1e-3);
    EXPECT_NEAR((estimate.high - estimate.low) / 2, known.margin, 1e-3);
    Sprt sprt{0, 10};
    EXPECT_NEAR(sprt.log_likelihood_ratio(known.pairs), known.logistic, 5e-3);
    sprt.model = Sprt::Model::Normalized;
    EXPECT_NEAR(sprt.log_likelihood_ratio(known.pairs), known.normalized, 5e-3);
  }
}

TEST(Statistics, LeaveOpenWhatTheGamesDoNotBound) {
  const EloEstimate lost = score_of({10, 0, 0, 0, 0}).open_elo();
  EXPECT_EQ(std::pair(lost.elo, lost.low), std::pair(-HUGE_VAL, -HUGE_VAL));
  EXPECT_NEAR(std::pow(1 - score_for_elo(lost.high), 20), 0.025, 1e-9);
  const EloEstimate won = score_of({0, 0, 0, 0, 10}).open_elo();
  EXPECT_EQ(std::pair(won.elo, won.high), std::pair(HUGE_VAL, HUGE_VAL));
  EXPECT_NEAR(won.low, -lost.high, 1e-9);

  const EloEstimate nearly = score_of({0, 0, 0, 1, 9}).open_elo();
  EXPECT_TRUE(std::isfinite(nearly.elo));
  EXPECT_EQ(nearly.high, HUGE_VAL);
  EXPECT_LE(nearly.low, won.low);
}

}  // namespace
}  // namespace shahmat
