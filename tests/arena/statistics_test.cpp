#include <gtest/gtest.h>

#include <cmath>

#include "arena/rating_fit.h"
#include "arena/sprt.h"

namespace shahmat {
namespace {

// Three games in ten between equals are drawn.
void add_simulated_pair(Pentanomial& pairs, double elo, Random& random) {
  const double score = score_for_elo(elo);
  const double draw = 1.2 * score * (1 - score);
  int half_points = 0;
  for (int game = 0; game < 2; ++game) {
    const double drawn = random.uniform();
    half_points += (drawn < score - draw / 2 ? 1 : 0) + (drawn < score + draw / 2 ? 1 : 0);
  }
  ++pairs[half_points];
}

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
    const EloEstimate estimate = score_of(known.pairs).elo();
    EXPECT_NEAR(estimate.elo, known.elo, 1e-3);
    EXPECT_NEAR((estimate.high - estimate.low) / 2, known.margin, 1e-3);
    Sprt sprt{0, 10};
    EXPECT_NEAR(sprt.log_likelihood_ratio(known.pairs), known.logistic, 5e-3);
    sprt.model = Sprt::Model::Normalized;
    EXPECT_NEAR(sprt.log_likelihood_ratio(known.pairs), known.normalized, 5e-3);
  }
}

TEST(Statistics, GiveACleanSweepAFiniteInterval) {
  const EloEstimate sweep = score_of({0, 0, 0, 0, 5}).elo();
  EXPECT_TRUE(std::isfinite(sweep.high));
  EXPECT_LT(sweep.low, sweep.elo);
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
  const MatchScore usual = score_of({1, 3, 8, 5, 3});
  EXPECT_EQ(std::pair(usual.open_elo().low, usual.open_elo().high),
            std::pair(usual.elo().low, usual.elo().high));
}

TEST(RatingFit, OfOneLongEncounterIsItsElo) {
  const std::vector<Encounter> encounters{{"a", "b", {100, 200, 500, 400, 300}}, {"x", "y", {1}}};
  const auto ratings = fit_ratings(encounters, "b");
  const EloEstimate estimate = score_of(encounters[0].pairs).elo();
  EXPECT_NEAR(ratings.at("a").elo, estimate.elo, 0.1);
  EXPECT_NEAR(ratings.at("a").margin, (estimate.high - estimate.low) / 2, 0.1);
  EXPECT_EQ(ratings.at("b").margin, 0);
  EXPECT_FALSE(ratings.contains("x"));
  EXPECT_LT(fit_ratings({{{"a", "b", {0, 0, 0, 0, 30}}}}, "b").at("a").elo, 1000);
}

TEST(RatingFit, HasIntervalsThatHoldTheTruth) {
  constexpr int kPlayers = 6, kTrials = 400;
  constexpr double kGap = 100;
  Random random(1);
  double held = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<Encounter> encounters;
    for (int player = 1; player < kPlayers; ++player) {
      for (int other = std::max(0, player - 2); other < player; ++other) {
        Encounter& encounter = encounters.emplace_back(concat(player), concat(other));
        for (int pair = 0; pair < 30; ++pair)
          add_simulated_pair(encounter.pairs, kGap * (player - other), random);
      }
    }
    const FittedRating last = fit_ratings(encounters, "0").at(concat(kPlayers - 1));
    held += std::abs(last.elo - kGap * (kPlayers - 1)) <= last.margin ? 1 : 0;
  }
  EXPECT_NEAR(held / kTrials, 0.95, 0.035);
}

}  // namespace
}  // namespace shahmat
