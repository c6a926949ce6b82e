#include "rundir/rating/rating_fit.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

// Openings favour one colour, so the games of a pair depend on each other; and some are drawn.
Encounter simulated(size_t first, size_t second, double lead, bool paired, Random& random) {
  const double score = score_for_elo(lead);
  const double room = std::min(score, 1 - score);
  const auto half_points = [&](double chance) {
    const double draws = 0.8 * std::min(chance, 1 - chance);
    const double luck = random.uniform();
    if (luck < draws) return 1;
    return luck < draws / 2 + chance ? 2 : 0;
  };
  Encounter encounter{concat(first), concat(second)};
  for (int pair = 0; pair < 30; ++pair) {
    if (paired) {
      const double bias = room * random.uniform();
      ++encounter.pairs[half_points(score + bias) + half_points(score - bias)];
    } else {
      ++encounter.singles[half_points(score)];
      ++encounter.singles[half_points(score)];
    }
  }
  return encounter;
}

TEST(JointRatings, RecoverKnownStrengthsAndCoverThemNineteenTimesInTwenty) {
  constexpr std::array kStrengths{-20.0, 210.0, 40.0, -80.0, -150.0};
  constexpr int kTrials = 1000;
  Random random(1);
  for (const auto& [gauntlet, paired] : {std::pair{false, true}, {true, true}, {false, false}}) {
    std::array<double, kStrengths.size()> means{};
    double covered = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<Encounter> encounters;
      for (size_t i = 0; i < (gauntlet ? 1 : kStrengths.size()); ++i) {
        for (size_t j = i + 1; j < kStrengths.size(); ++j)
          encounters.push_back(simulated(i, j, kStrengths[i] - kStrengths[j], paired, random));
      }
      const auto ratings = fit_ratings_around_zero(encounters);
      for (size_t i = 0; i < kStrengths.size(); ++i) {
        const FittedRating& rating = ratings.at(concat(i));
        means[i] += rating.elo / kTrials;
        covered += rating.low < kStrengths[i] && kStrengths[i] < rating.high ? 1 : 0;
      }
    }
    for (size_t i = 0; i < kStrengths.size(); ++i) EXPECT_NEAR(means[i], kStrengths[i], 4);
    EXPECT_NEAR(covered / kTrials / kStrengths.size(), 0.955, 0.015) << gauntlet << paired;
  }
}

}  // namespace
}  // namespace shahmat
