#include "arena/sprt.h"

#include <cmath>
#include <numbers>
#include <numeric>

#include "arena/match.h"
#include "engine/board/movegen.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using Chances = std::array<double, 5>;
using enum Sprt::Verdict;

// Of a pair's outcomes. `level_draws` is the share of draws between equals.
Chances chances_at(double elo, double level_draws) {
  const double score = score_for_elo(elo);
  const double draw = 2 * level_draws * std::min(score, 1 - score);
  const std::array game{1 - score - draw / 2, draw, score - draw / 2};
  Chances pair{};
  for (size_t i = 0; i < 9; ++i) pair[i / 3 + i % 3] += game[i / 3] * game[i % 3];
  return pair;
}

double normalized_elo_of(const Chances& chances) {
  double mean = 0;
  double square = 0;
  for (int i = 0; i < 5; ++i) {
    mean += chances[i] * i / 4;
    square += chances[i] * i * i / 16;
  }
  return (mean - 0.5) / std::sqrt(2 * (square - mean * mean)) * 800 / std::numbers::ln10;
}

Chances chances_under(Sprt::Model model, double elo, double level_draws) {
  if (model == Sprt::Model::Logistic) return chances_at(elo, level_draws);
  double low = -2000;
  double high = 2000;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    (normalized_elo_of(chances_at(middle, level_draws)) < elo ? low : high) = middle;
  }
  return chances_at(low, level_draws);
}

double three_errors(double rate, int trials) { return 3 * std::sqrt(rate * (1 - rate) / trials); }

// How often the other hypothesis is accepted when `truth` holds.
double error_rate(const Sprt& sprt, Sprt::Verdict truth, double level_draws, int pairs_a_look,
                  int trials) {
  const Chances chances =
      chances_under(sprt.model, truth == H0 ? sprt.elo0 : sprt.elo1, level_draws);
  Random random(1);
  double errors = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Pentanomial pairs{};
    Sprt::Verdict verdict = Undecided;
    for (; verdict == Undecided; verdict = sprt.verdict(pairs)) {
      for (int pair = 0; pair < pairs_a_look; ++pair) {
        size_t outcome = 0;
        for (double left = random.uniform(); outcome < 4 && left >= chances[outcome]; ++outcome)
          left -= chances[outcome];
        ++pairs[outcome];
      }
    }
    errors += verdict != truth ? 1 : 0;
  }
  std::cout << "simulated " << sprt.elo0 << ',' << sprt.elo1 << " with draws " << level_draws
            << (truth == H0 ? ": alpha " : ": beta ") << errors / trials << '\n';
  return errors / trials;
}

// Loses on a whim, which depends on its seed and the position alone.
class Whimsical final : public Player {
 public:
  explicit Whimsical(uint64_t seed) : seed_(seed) {}
  PlayerMove choose_move(const Game& game, const Clocks& /*clocks*/) override {
    if (derive_seed(seed_, game.position().key()) % 3 == 0) throw Forfeit("a whim");
    return {legal_moves(game.position())[0]};
  }

 private:
  uint64_t seed_;
};

class SprtModel : public testing::TestWithParam<Sprt::Model> {
 protected:
  static Sprt between(double elo0, double elo1) { return {elo0, elo1, 0.05, 0.1, GetParam()}; }
};

// To be quick it looks at the results only some 60 times a match, and so overshoots its bounds. In
// 8,000 trials that took 6% to 16% off the rates.
TEST_P(SprtModel, ErrsAsOftenAsItSaysAtNarrowBounds) {
  constexpr int kTrials = 1000;
  for (const auto& [sprt, pairs_a_look] : {std::pair(between(0, 5), 200), {between(-10, 10), 10}}) {
    for (const auto& [truth, stated] : {std::pair(H0, sprt.alpha), {H1, sprt.beta}}) {
      const double rate = error_rate(sprt, truth, 0.3, pairs_a_look, kTrials);
      EXPECT_LE(rate, stated + three_errors(stated, kTrials));
      EXPECT_GE(rate, 0.85 * stated - three_errors(stated, kTrials));
    }
  }
}

// A few pairs decide, and the last of them overshoots: so it may err less often.
TEST_P(SprtModel, ErrsNoMoreThanItSaysAtWideBounds) {
  constexpr int kTrials = 400;
  for (const Sprt& sprt : {between(0, 240), between(-500, 0), between(500, 1000),
                           between(-100, 100), between(-1000, 1000)}) {
    for (const double draws : {0.3, 0.8}) {
      EXPECT_LE(error_rate(sprt, H0, draws, 1, kTrials), 0.05 + three_errors(0.05, kTrials));
      EXPECT_LE(error_rate(sprt, H1, draws, 1, kTrials), 0.1 + three_errors(0.1, kTrials));
    }
  }
}

TEST_P(SprtModel, FavoursTheBoundThatIsNearerToTheResults) {
  const std::vector<double> bounds{-1000, -999, -500, -240, -50, -1, 0, 1, 50, 240, 500, 999, 1000};
  std::vector<Pentanomial> results{
      {0, 0, 0, 0, 4}, {4, 0, 0, 0, 0}, {0, 0, 0, 9, 0}, {0, 0, 50, 0, 0}, {0, 0, 0, 0, 500000}};
  Random random(1);
  while (results.size() < 200) {
    Pentanomial& pairs = results.emplace_back();
    for (int& count : pairs) count = static_cast<int>(random.below(2) * random.below(40));
    ++pairs[random.below(5)];
  }
  for (const Pentanomial& pairs : results) {
    const double count = std::accumulate(pairs.begin(), pairs.end(), 0.0);
    Chances seen{};
    double score = 0;
    for (int i = 0; i < 5; ++i) score += (seen[i] = pairs[i] / count) * i / 4;
    double elo = GetParam() == Sprt::Model::Logistic ? 400 * std::log10(score / (1 - score))
                                                     : normalized_elo_of(seen);
    if (std::isnan(elo)) elo = 0;  // every pair was shared
    for (size_t i = 0; i < bounds.size(); ++i) {
      for (size_t j = i + 1; j < bounds.size(); ++j) {
        const double ratio = between(bounds[i], bounds[j]).log_likelihood_ratio(pairs);
        const double towards = elo > bounds[j] + 20 ? 1 : -1;
        const bool is_outside = elo > bounds[j] + 20 || elo < bounds[i] - 20;
        ASSERT_TRUE(std::isfinite(ratio) && (!is_outside || towards * ratio > 0))
            << ratio << " for " << testing::PrintToString(pairs) << " at " << bounds[i] << ','
            << bounds[j];
      }
    }
  }
}

TEST_P(SprtModel, ErrsNoMoreThanItSaysWithABookShorterThanTheMatch) {
  constexpr int kTrials = 200;
  for (const auto& [openings, width] : {std::pair(10, 20.0), {60, 100.0}}) {
    MatchOptions options{.games = 1000000, .rules = {.adjudication = {.most_moves = 2}}};
    Random random(1);
    while (std::ssize(options.book) < openings)
      play_random_moves(options.book.emplace_back(), 4, random);
    // The players are equal, so one bound is the truth.
    for (const Sprt::Verdict wrong : {H1, H0}) {
      const Sprt sprt = wrong == H1 ? between(0, width) : between(-width, 0);
      double errors = 0;
      double errors_with_repeats = 0;
      for (uint64_t trial = 0; trial < kTrials; ++trial) {
        MatchScore seen;
        run_match([&] { return std::make_unique<Whimsical>(2 * trial); },
                  [&] { return std::make_unique<Whimsical>(2 * trial + 1); }, options,
                  [&](int /*number*/, const PlayedPair& pair) {
                    seen.add(outcomes_of(pair));
                    return sprt.verdict(seen.pairs) == Undecided;
                  });
        ASSERT_LE(seen.games(), 2 * openings);
        errors += static_cast<int>(sprt.verdict(seen.pairs) == wrong);
        for (int& count : seen.pairs) count *= 1000;
        errors_with_repeats += static_cast<int>(sprt.verdict(seen.pairs) == wrong);
      }
      const double stated = wrong == H1 ? sprt.alpha : sprt.beta;
      std::cout << "simulated " << openings << " openings: " << errors / kTrials
                << ", or with repeats " << errors_with_repeats / kTrials << '\n';
      EXPECT_LE(errors / kTrials, stated + three_errors(stated, kTrials));
      EXPECT_TRUE(openings > 10 || errors_with_repeats / kTrials > 0.3);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Models, SprtModel,
                         testing::Values(Sprt::Model::Logistic, Sprt::Model::Normalized),
                         [](const auto& each) {
                           return each.index == 0 ? "logistic" : "normalized";
                         });

}  // namespace
}  // namespace shahmat
