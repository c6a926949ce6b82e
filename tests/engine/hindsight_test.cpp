#include "engine/search/hindsight.h"

#include "base/fast_math.h"
#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "engine/search/hash_evaluator.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using Evaluate = std::function<void(Leaf&)>;

// One walker of the adaptive search, at the root.
struct Adaptive {
  explicit Adaptive(const SearchOptions& chosen = SearchOptions::adaptive())
      : options(chosen), hindsight(std::make_unique<Hindsight>(chosen)) {}

  Node& search(std::string_view line, uint32_t visits, const Evaluate& evaluate) {
    Walker walker(options, nullptr, hindsight.get());
    evaluate(walker.plant(tree, game_of(line).history(), {}));
    walker.accept_evaluation();
    while (tree.root().visits < visits && tree.root().proof == Proof::None) {
      if (Leaf* leaf = walker.simulate(tree)) {
        evaluate(*leaf);
        walker.accept_evaluation();
      }
    }
    return tree.root();
  }

  float prior(std::string_view move) const {
    for (const MoveStats& stats : moves_of(tree, tree.root())) {
      if (to_uci(stats.move) == move) return stats.prior;
    }
    return NAN;
  }

  SearchOptions options;
  std::unique_ptr<Hindsight> hindsight;
  Tree tree{1 << 22};
};

Evaluate preferring(std::string_view move, float times) {
  return [=](Leaf& leaf) {
    evaluate_uniformly(leaf);
    for (size_t i = 0; i < leaf.moves.size(); ++i) {
      if (to_uci(leaf.moves[i]) == move) leaf.priors[i] *= times;
    }
  };
}

TEST(FastMath, IsNearTheLibrarys) {
  for (int step = -5900; step < 6000; ++step) {
    const float exponent = static_cast<float>(step) / 100;
    const float power = std::exp2(exponent);
    EXPECT_NEAR(fast_exp2(exponent) / power, 1, 2e-4) << exponent;
    EXPECT_NEAR(fast_log2(power), exponent, 1e-3) << exponent;
  }
  EXPECT_EQ(fast_exp2(-1000), std::exp2(-60.0F));
}

TEST(Hindsight, SharpensPriorsAtTheSecondVisitAndFlattensThemAtEachDoubling) {
  const Adaptation constants;
  for (const auto& [visits, power] :
       {std::pair{1U, 1.0F},
        {3, constants.sharpness},
        {4, constants.sharpness * constants.flattening},
        {31, constants.sharpness * std::pow(constants.flattening, 3.0F)}}) {
    Adaptive adaptive;
    adaptive.search("startpos", visits, preferring("e2e4", 2));
    EXPECT_NEAR(std::log2(adaptive.prior("e2e4") / adaptive.prior("a2a3")), power, 0.03) << visits;
  }
}

TEST(Hindsight, FavoursCapturesAndChecks) {
  Adaptive adaptive;
  adaptive.search("startpos moves e2e4 d7d5", 2, evaluate_uniformly);
  const float quiet = adaptive.prior("a2a3");
  EXPECT_NEAR(std::log2(adaptive.prior("e4d5") / quiet), Adaptation().capture_bonus, 0.02);
  EXPECT_NEAR(std::log2(adaptive.prior("f1b5") / quiet), Adaptation().check_bonus, 0.02);
}

TEST(Hindsight, TriesSoonerAMoveThatWasBestElsewhereUntilItForgets) {
  const auto likes_the_knight_on_h3 = [](Leaf& leaf) {
    evaluate_uniformly(leaf);
    const bool there = contains(leaf.position().pieces(White, Knight), square_at(7, 2));
    const float for_white = there ? 0.5F : 0;
    leaf.wdl = Wdl::from_value(leaf.position().mover() == White ? for_white : -for_white, 0);
  };
  Adaptive adaptive;
  const auto preference = [&] {
    adaptive.search("startpos moves e2e4 e7e5", 2, evaluate_uniformly);
    return adaptive.prior("g1h3") / adaptive.prior("b1a3");
  };
  adaptive.search("startpos", 3000, likes_the_knight_on_h3);
  EXPECT_GT(preference(), 1.5);
  adaptive.hindsight->forget();
  EXPECT_EQ(preference(), 1);
}

TEST(Hindsight, GivesATranspositionAShareOfWhatItsSearchFound) {
  SearchOptions options = SearchOptions::adaptive();
  options.adaptation = Adaptation{.capture_value = 0, .transposition_share = 0.5F};
  Adaptive adaptive(options);
  const float found =
      adaptive.search("startpos moves e2e4 e7e5 g1f3 d8h4", 512, evaluate_by_material).value;
  EXPECT_LT(found, -0.3);
  EXPECT_NEAR(adaptive.search("startpos moves g1f3 e7e5 e2e4 d8h4", 1, evaluate_uniformly).value,
              found / 2, 1e-3);
}

TEST(Hindsight, TrustsALeafLessInCheckOrAmongCaptures) {
  const auto weight = [](std::string_view line) {
    return Adaptive().search(line, 1, evaluate_uniformly).weight;
  };
  const Adaptation constants;
  EXPECT_EQ(weight("startpos"), 1);
  // One of 31 moves is a capture.
  EXPECT_NEAR(weight("startpos moves e2e4 d7d5"), std::exp2(-constants.capture_discount / 31),
              1e-3);
  EXPECT_NEAR(weight("startpos moves e2e4 d7d5 f1b5"), std::exp2(-constants.check_discount), 1e-3);
}

TEST(Hindsight, ChoosesALessVisitedMoveThatIsMuchBetter) {
  const MoveStats usual{Move::none(), 0.5F, 1000, 0.1F, 0, Proof::None, 0};
  const auto rival = [](uint32_t visits, float value) {
    return MoveStats{Move::none(), 0.5F, visits, value, 0, Proof::None, 0};
  };
  EXPECT_TRUE(ranks_above(rival(400, 0.2F), usual, 10));
  EXPECT_FALSE(ranks_above(rival(300, 0.2F), usual, 10));
  EXPECT_FALSE(ranks_above(rival(999, 0.9F), usual));
  EXPECT_FALSE(ranks_above(rival(0, 0), rival(1, -0.9F), 10));
}

RC_GTEST_PROP(Hindsight, KeepsPriorsAndChancesSound, (uint64_t seed, uint8_t plies)) {
  const std::string line =
      "fen " + to_fen(random_game(seed, plies).position(), CastlingStyle::Shredder);
  Adaptive adaptive;
  const Node& root = adaptive.search(line, 300, [](Leaf& leaf) { HashEvaluator().evaluate(leaf); });
  float total = 0;
  for (const MoveStats& stats : moves_of(adaptive.tree, root)) {
    total += stats.prior;
    RC_ASSERT(stats.draw >= 0 && std::abs(stats.value) + stats.draw <= 1.001F);
  }
  RC_ASSERT(std::abs(total - 1) < 0.01F);
}

}  // namespace
}  // namespace shahmat
