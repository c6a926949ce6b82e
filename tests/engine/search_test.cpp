#include <numeric>

#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "tests/support/property.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

struct Searched : Search {
  Searched(std::string_view line, uint32_t nodes,
           const std::function<void(Leaf&)>& evaluate = evaluate_by_material,
           size_t bytes = 1 << 24)
      : Search({}, bytes) {
    evaluate(start(game_of(line).history()));
    accept_evaluation();
    while (simulations() + 1 < nodes && can_continue()) {
      if (Leaf* leaf = simulate()) {
        evaluate(*leaf);
        accept_evaluation();
      }
    }
  }
};

Decision decided(RootPolicy& policy, Search& search, const Game& game,
                 const std::function<void(Leaf&)>& evaluate, uint64_t seed = 1) {
  Random random(seed);
  return search_and_decide(policy, search, game.history(), 0, random, evaluate);
}

float target_of(const Decision& decision, std::string_view move) {
  for (size_t i = 0; i < decision.moves.size(); ++i) {
    if (to_uci(decision.moves[i].move) == move) return decision.target[i];
  }
  return -1;
}

TEST(Search, RaisesAResultByAShareOfItsMovesShortfall) {
  const std::array<Link, 3> siblings{
      {{0.4F, 0.3F, 0, 0}, {-0.2F, -0.2F, 0, 0}, {kLostValue, kLostValue, 0, 0}}};
  const auto shifted = [&](float child_value, float visits, float value, float draw) {
    Results results{.value = value, .draw = draw, .count = visits};
    minimax_shift(siblings, {.value = child_value}, {.minimax_share = 0.5F}, results);
    return std::vector{results.value, results.draw};
  };
  const auto near = [](float value, float draw) {
    return testing::Pointwise(testing::FloatNear(1e-6F), {value, draw});
  };
  EXPECT_THAT(shifted(0.3F, 1, -0.5F, 0.4F), near(-0.5F, 0.4F));
  EXPECT_THAT(shifted(-0.2F, 4, -2, 1), near(-1, 1));
  // The chances still add up, and only a proof is certain.
  EXPECT_THAT(shifted(-0.2F, 1, 0, 1), near(0.25F, 0.75F));
  EXPECT_THAT(shifted(-0.2F, 1, 0.9F, 0), near(0.97F, 0));
  EXPECT_THAT(shifted(-0.2F, 1, 1, 0), near(1, 0));
}

TEST(Search, ProvesAMateInTwo) {
  const Searched search =
      Searched("fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", 20000, evaluate_uniformly);
  EXPECT_EQ(to_uci(search.best_move().move), "a1a6");
  EXPECT_EQ(search.best_move().proof, Proof::Win);
  EXPECT_EQ(search.best_move().mate_plies, 3);

  EXPECT_FALSE(search.can_continue());
}

TEST(Search, ProvesBeingMated) {
  const Searched search =
      Searched("fen kbK5/pp6/RP6/8/8/8/8/8 b - - 0 1", 20000, evaluate_uniformly);
  EXPECT_EQ(search.best_move().proof, Proof::Loss);
  EXPECT_EQ(search.best_move().mate_plies, 2);
}

TEST(Search, SearchesADrawThatCouldBeClaimed) {
  for (const char* clock : {"99", "120"}) {
    EXPECT_EQ(
        to_uci(
            Searched(concat("fen 7k/8/6K1/8/8/8/8/R7 w - - ", clock, " 90"), 500).best_move().move),
        "a1a8");
  }
  EXPECT_EQ(Searched("startpos moves b1c3 b8c6 c3b1 c6b8 b1c3 b8c6 c3b1 c6b8", 50).simulations(),
            49);
}

TEST(Search, SeesAForcedRepetition) {
  const std::string start = "fen 6k1/6p1/8/7Q/8/7K/1r6/qr6 w - - 0 1";
  for (const std::string& line : {start, start + " moves h5e8 g8h7 e8h5 h7g8"}) {
    const MoveStats best = Searched(line, 5000).best_move();
    EXPECT_GT(best.value, -0.15) << line;
    EXPECT_GT(best.draw, 0.8) << line;
  }
}

TEST(Search, TakesAHangingQueenWithEitherColour) {
  EXPECT_EQ(to_uci(Searched("startpos moves e2e4 e7e5 g1f3 d8h4", 300).best_move().move), "f3h4");
  EXPECT_EQ(to_uci(Searched("startpos moves e2e4 g8f6 d1h5", 300).best_move().move), "f6h5");
}

TEST(Search, StopsWhenItsTreeIsFull) {
  const Searched search("startpos", UINT32_MAX, evaluate_uniformly, 100000);
  EXPECT_FALSE(search.can_continue());
  EXPECT_NEAR(search.simulations(), 700, 200);
}

TEST(Search, SurvivesOutputsThatAreNotFinite) {
  const Searched search = Searched("startpos", 200, [](Leaf& leaf) {
    evaluate_uniformly(leaf);
    (leaf.position().key() % 2 == 0 ? leaf.priors[0] : leaf.wdl.win) = NAN;
  });
  EXPECT_EQ(search.best_move().value, 0);
  EXPECT_EQ(search.simulations(), 199);
}

TEST(Gumbel, HalvesAsThePaperDoes) {
  EXPECT_EQ(halving_visits(64, 16, 16), 1);
  EXPECT_EQ(halving_visits(64, 16, 2), 8);
  EXPECT_EQ(halving_visits(32, 16, 8), 1);

  GumbelRoot policy({.candidates = 16}, 64);
  Search search({}, Search::bytes_for(64));
  std::vector<uint32_t> visits;
  for (const MoveStats& stats : decided(policy, search, Game(), evaluate_uniformly).moves)
    visits.push_back(stats.visits);
  std::ranges::sort(visits, std::greater());
  EXPECT_THAT(visits,
              testing::ElementsAre(15, 15, 7, 7, 3, 3, 3, 3, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0));
}

TEST(Gumbel, MixesValuesAsThePaperDoes) {
  const std::array<MoveStats, 3> moves{{{Move::none(), 0.5F, 3, 0.4F, 0, Proof::None, 0},
                                        {Move::none(), 0.25F, 1, -0.2F, 0, Proof::None, 0},
                                        {Move::none(), 0.25F, 0, 0, 0, Proof::None, 0}}};
  EXPECT_NEAR(mixed_value(0.7F, moves), (0.7 + 4 * 0.2) / 5, 1e-6);
}

TEST(Gumbel, TargetsTheDampedPriorWhenValuesAreEqual) {
  GumbelRoot policy({.prior_damping = 0.5F}, 32);
  Search search({}, Search::bytes_for(32));
  const Decision decision = decided(policy, search, Game(), [](Leaf& leaf) {
    evaluate_uniformly(leaf);
    for (size_t i = 0; i < leaf.moves.size(); ++i)
      leaf.priors[i] = to_uci(leaf.moves[i]) == "e2e4" ? 0.5F : 0.5F / 16;
  });
  EXPECT_NEAR(target_of(decision, "e2e4") / target_of(decision, "a2a3"), 4, 1e-3);
}

TEST(Gumbel, GreedChangesTheMovePlayedAndNotTheTarget) {
  // The prior prefers e4, by more than any noise; the value prefers the rest, by 0.3.
  const auto evaluate = [](Leaf& leaf) {
    evaluate_uniformly(leaf);
    if (leaf.history.size() > 1) {
      const bool after_e4 =
          leaf.history[1].key() == game_of("startpos moves e2e4").position().key();
      leaf.wdl = Wdl::from_value(after_e4 ? 0.3F : 0, 0.5F);
      return;
    }
    for (size_t i = 0; i < leaf.moves.size(); ++i)
      leaf.priors[i] = to_uci(leaf.moves[i]) == "e2e4" ? 1 : 1e-7F;
  };
  const auto decided_with = [&](float greed) {
    GumbelRoot policy({.candidates = 4, .greed = greed}, 4);
    Search search({}, Search::bytes_for(4));
    return decided(policy, search, Game(), evaluate);
  };
  const Decision modest = decided_with(1);
  const Decision greedy = decided_with(4);
  EXPECT_EQ(to_uci(modest.played), "e2e4");
  EXPECT_NE(to_uci(greedy.played), "e2e4");
  EXPECT_FLOAT_EQ(target_of(greedy, "e2e4"), target_of(modest, "e2e4"));
}

TEST(Gumbel, LooksElsewhereWhenItsCandidatesAreMated) {
  // The prior loves a move that allows mate in one.
  GumbelRoot policy({.candidates = 1}, 200);
  Search search({}, Search::bytes_for(200));
  const Decision decision =
      decided(policy, search, game_of("startpos moves f2f3 e7e5"), [](Leaf& leaf) {
        evaluate_uniformly(leaf);
        for (size_t i = 0; i < leaf.moves.size(); ++i) {
          leaf.priors[i] =
              to_uci(leaf.moves[i]) == "g2g4" || to_uci(leaf.moves[i]) == "d8h4" ? 1 : 1e-6F;
        }
      });
  EXPECT_NE(to_uci(decision.played), "g2g4");
  EXPECT_LT(target_of(decision, "g2g4"), 1e-3);
}

TEST(RootPolicies, PlayAndTeachAMateInOne) {
  GumbelRoot gumbel({.candidates = 32}, 64);
  PuctRoot puct({}, 400);
  for (RootPolicy* policy : std::initializer_list<RootPolicy*>{&gumbel, &puct}) {
    Search search({}, Search::bytes_for(400));
    const Decision decision =
        decided(*policy, search, game_of("fen 7k/8/6K1/8/8/8/8/R7 w - - 0 1"), evaluate_uniformly);
    EXPECT_EQ(to_uci(decision.played), "a1a8");
    EXPECT_NEAR(target_of(decision, "a1a8"), 1, 1e-6);
    EXPECT_EQ(decision.value.win, 1);
  }
}

RC_GTEST_PROP(RootPolicies, GiveADistributionOnAnyBudget,
              (uint64_t seed, uint8_t plies, uint8_t budget)) {
  const int simulations = 1 + budget % 40;
  GumbelRoot gumbel({}, simulations);
  PuctRoot puct({}, simulations);
  for (RootPolicy* policy : std::initializer_list<RootPolicy*>{&gumbel, &puct}) {
    Search search({}, Search::bytes_for(simulations));
    const Decision decision =
        decided(*policy, search, random_game(seed, plies), evaluate_by_material, seed);
    RC_ASSERT(search.simulations() <= static_cast<uint32_t>(simulations));
    RC_ASSERT(std::abs(std::accumulate(decision.target.begin(),
                                       decision.target.begin() + decision.moves.size(), -1.0)) <
              1e-4);
    RC_ASSERT(target_of(decision, to_uci(decision.played)) > 0);
  }
}

}  // namespace
}  // namespace shahmat
