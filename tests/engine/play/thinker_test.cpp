#include "engine/play/thinker.h"

#include <gmock/gmock.h>

#include <numeric>

#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "engine/play/mate_finder.h"
#include "engine/play/recycling.h"
#include "engine/search/hash_evaluator.h"
#include "engine/search/walker.h"
#include "nn/batching/queue_evaluator.h"
#include "nn/batching/simulated_device.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

const EvaluatorFactory kMaterial = evaluators_from(evaluate_by_material);
const EvaluatorFactory kHashed = hash_evaluators();

Analysis analysed(std::string_view line, const SearchLimits& limits,
                  const EvaluatorFactory& evaluators = kMaterial, int threads = 1) {
  return Thinker(evaluators, {.threads = threads}).think(game_of(line).history(), limits);
}

std::string best_of(const Analysis& analysis) { return to_uci(analysis.best().stats.move); }

// Stands for a deep network, and notes the batches that it gets.
class DeepEvaluator final : public Evaluator {
 public:
  explicit DeepEvaluator(std::vector<size_t>& batches) : batches_(batches) {}
  size_t batch_size() const override { return 32; }
  SearchAdvice advice() const override { return {.adaptive = false, .slow = true}; }
  size_t history_length() const override { return kMaxHistory; }
  void submit(std::span<Leaf* const> leaves) override {
    batches_.push_back(leaves.size());
    HashEvaluator().submit(leaves);
  }

 private:
  std::vector<size_t>& batches_;
};

void expect_sound(const Analysis& analysis, const Game& game) {
  uint32_t visits = 1;
  std::vector<Move> moves;
  for (const Line& line : analysis.lines) {
    visits += line.stats.visits;
    moves.push_back(line.stats.move);
    EXPECT_LE(std::abs(line.stats.value) + line.stats.draw, 1.001F);
    Game played = game;
    for (const Move move : line.moves) {
      ASSERT_EQ(played.ending(), Ending::None);
      ASSERT_EQ(std::ranges::count(legal_moves(played.position()), move), 1);
      played.play(move);
    }
    if (line.score.mate == 0 || line.moves.empty()) continue;
    EXPECT_EQ(played.ending(), Ending::Checkmate);
    EXPECT_EQ(line.moves.size(), line.stats.mate_plies);
  }
  // Recycling may have dropped the first visits to a node's children.
  EXPECT_LE(visits, analysis.root_visits);
  if (analysis.nodes == analysis.root_visits) {
    EXPECT_EQ(visits, analysis.root_visits);
  }
  EXPECT_TRUE(std::ranges::is_permutation(moves, legal_moves(game.position())));
}

TEST(Thinker, AccountsForEveryVisitWithAnyThreadsBatchesAndMemory) {
  const SimulatedDevice device{.evaluations_per_second = 1e7, .batch_size = 32};
  const std::array evaluators{kHashed, evaluators_from(evaluate_by_material, 16),
                              queue_evaluators({simulated_queue(device)}, 2)};
  for (uint64_t seed = 0; seed < 18; ++seed) {
    SCOPED_TRACE(seed);
    Thinker thinker(evaluators[seed % 3], {.bytes = seed < 9 ? 300'000U : 50'000'000U,
                                           .threads = static_cast<int>(1 + seed / 3 % 3)});
    Game game = random_game(seed, static_cast<int>(seed * 37 % 200));
    for (int ply = 0; ply < 3 && game.ending() == Ending::None; ++ply) {
      const Analysis analysis = thinker.think(game.history(), {.nodes = 4000}, {}, {kMaxMoves});
      expect_sound(analysis, game);
      if (analysis.best().stats.proof == Proof::None) {
        EXPECT_EQ(analysis.nodes, 4000);
      }
      game.play(analysis.best().stats.move);
    }
  }
}

// What a search found, down to the last bit.
auto outcome_of(const Analysis& analysis) {
  std::vector<std::tuple<uint16_t, uint32_t, float, int>> lines;
  lines.reserve(analysis.lines.size());
  for (const Line& line : analysis.lines)
    lines.emplace_back(line.stats.move.bits(), line.stats.visits, line.stats.value,
                       line.score.mate);
  return std::pair(analysis.nodes, lines);
}

TEST(Thinker, SearchesAlikeWhetherItEvaluatesOrItsCallerDoes) {
  const Game game = game_of("fen r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1");
  const MoveList moves = legal_moves(game.position());
  const std::vector<std::pair<SearchLimits, size_t>> searches{
      {{.nodes = 3000}, 1},
      {{.nodes = 9000}, 3},
      {{.mate = 3}, 1},
      {{.nodes = 500, .only = {moves[1], moves[4]}}, 1}};
  for (const size_t batch_size : {1, 8}) {
    HashEvaluator evaluator(batch_size);
    Thinker alone(hash_evaluators(batch_size), {.bytes = 400'000});
    Thinker driven(evaluator, {.bytes = 400'000});
    for (const auto& [limits, lines] : searches) {
      driven.start(game.history(), limits, kNoSignals, {lines});
      for (LeafRequest request; !(request = driven.resume()).leaves.empty();)
        evaluator.submit(request.leaves);
      EXPECT_EQ(outcome_of(driven.finish()),
                outcome_of(alone.think(game.history(), limits, {}, {lines})));
    }
  }
}

TEST(Thinker, TakesItsSearchFromTheAdviceAndNotFromTheHistoryRead) {
  struct Advising final : Evaluator {
    explicit Advising(bool is_adaptive) : adaptive(is_adaptive) {}
    SearchAdvice advice() const override { return {.adaptive = adaptive}; }
    size_t history_length() const override { return adaptive ? kMaxHistory : 1; }
    void submit(std::span<Leaf* const> leaves) override { HashEvaluator().submit(leaves); }
    bool adaptive;
  };
  const auto outcome = [](bool adaptive, std::optional<SearchOptions> search) {
    Thinker thinker([=] { return std::make_unique<Advising>(adaptive); }, {.search = search});
    return outcome_of(thinker.think(Game().history(), {.nodes = 300}));
  };
  EXPECT_EQ(outcome(true, {}), outcome(false, SearchOptions::adaptive()));
  EXPECT_EQ(outcome(false, {}), outcome(true, SearchOptions{}));
  EXPECT_NE(outcome(true, {}), outcome(false, {}));
}

TEST(Thinker, TakesAHangingQueenHoweverItsTreeIsShared) {
  for (const auto& [batch, threads] : {std::pair{1, 1}, {1, 4}, {64, 1}, {64, 2}}) {
    const EvaluatorFactory evaluators = evaluators_from(evaluate_by_material, batch);
    const Analysis analysis =
        analysed("startpos moves e2e4 e7e5 g1f3 d8h4", {.nodes = 5000}, evaluators, threads);
    EXPECT_EQ(best_of(analysis), "f3h4");
    EXPECT_GT(analysis.best().score.wdl.value(), 0.5);
  }
}

TEST(Thinker, KeepsItsTreeOnlyAlongTheSameGame) {
  Thinker thinker(kHashed, {});
  Game game;
  const Line best = thinker.think(game.history(), {.nodes = 3000}).best();
  const auto kept = [&](const Game& next) {
    const Analysis analysis = thinker.think(next.history(), {.nodes = 10});
    return analysis.root_visits - analysis.nodes;
  };
  game.play(best.stats.move);
  EXPECT_EQ(kept(game), best.stats.visits);
  EXPECT_EQ(kept(game), best.stats.visits + 10);
  EXPECT_EQ(kept(Game(game.position())), 0);
  EXPECT_EQ(kept(game_of("fen 8/8/8/4k3/8/8/8/R3K3 w - - 0 1")), 0);
  EXPECT_EQ(kept(game_of("fen 8/8/8/4k3/8/8/8/R3K3 w - - 90 1")), 0);
  thinker.forget();
  EXPECT_EQ(kept(game_of("fen 8/8/8/4k3/8/8/8/R3K3 w - - 90 1")), 0);
}

TEST(Thinker, SeesTheFiftyMoveRuleComing) {
  EXPECT_GT(analysed("fen 8/8/8/4k3/8/8/8/R3K3 w - - 0 1", {.nodes = 3000}).best().score.centipawns,
            200);
  const Analysis late = analysed("fen 8/8/8/4k3/8/8/8/R3K3 w - - 98 1", {.nodes = 3000});
  EXPECT_EQ(late.best().stats.proof, Proof::Draw);
}

TEST(Thinker, FillsBatchesFromOneTreeAndKeepsTheirOutputs) {
  std::vector<size_t> batches;
  Thinker thinker([&] { return std::make_unique<DeepEvaluator>(batches); }, {});
  const Game game = game_of("fen 8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1");
  const auto evaluations = [&] { return std::accumulate(batches.begin(), batches.end(), 0.0); };
  const Analysis first = thinker.think(game.history(), {.nodes = 20000});
  EXPECT_GT(evaluations() / static_cast<double>(batches.size()), 20);
  EXPECT_GT(evaluations(), 10000);

  // After a move has been taken back, the tree is gone and the cache is not.
  thinker.think(Game().history(), {.nodes = 1});
  batches.clear();
  EXPECT_EQ(thinker.think(game.history(), {.nodes = 20000}).best().stats.visits,
            first.best().stats.visits);
  EXPECT_LT(evaluations(), 2000);
}

// A quarter of the tree at once would cost 300 Elo.
TEST(Thinker, HasOnlyTwiceTheRootOfItsVisitsUnderWay) {
  struct Roomy final : Evaluator {
    explicit Roomy(size_t& most) : largest(most) {}
    size_t batch_size() const override { return 1024; }
    void submit(std::span<Leaf* const> leaves) override {
      largest = std::max(largest, leaves.size());
      for (Leaf* leaf : leaves) evaluate_by_material(*leaf);
    }
    size_t& largest;
  };
  size_t largest = 0;
  Thinker thinker([&] { return std::make_unique<Roomy>(largest); }, {});
  // The small search comes second, so that nothing may be left over from the large one.
  for (const uint64_t root : {150, 30}) {
    thinker.forget();
    largest = 0;
    thinker.think(Game().history(), {.nodes = root * root});
    EXPECT_LE(largest, 2 * root + 1);
    EXPECT_GT(largest, root * 3 / 2);
  }
}

TEST(Thinker, NeverGivesANetworkTheOutputsOfAnotherOrderOfMoves) {
  std::vector<size_t> batches;
  Thinker thinker([&] { return std::make_unique<DeepEvaluator>(batches); }, {});
  const auto evaluations = [&](std::string_view line) {
    thinker.think(game_of("startpos moves e2e4").history(), {.nodes = 1});
    batches.clear();
    thinker.think(game_of(line).history(), {.nodes = 10});
    return std::accumulate(batches.begin(), batches.end(), size_t{0});
  };
  EXPECT_EQ(evaluations("startpos moves g1f3 g8f6 b1c3"), 10);
  EXPECT_EQ(evaluations("startpos moves b1c3 g8f6 g1f3"), 10);
  EXPECT_EQ(evaluations("startpos moves g1f3 g8f6 b1c3"), 1);
}

TEST(EvaluationCache, TellsPositionsApartByTheirRepetitionsAndCount) {
  EvaluationCache cache(1 << 16);
  const auto is_known = [&](std::string_view line) {
    const Game game = game_of(line);
    Leaf leaf = evaluated(*kHashed(), game);
    const bool known = cache.find(leaf, cache.key_of(leaf));
    cache.store(leaf, cache.key_of(leaf));
    return known;
  };
  EXPECT_FALSE(is_known("startpos moves g1f3 g8f6 b1c3"));
  EXPECT_TRUE(is_known("startpos moves b1c3 g8f6 g1f3"));
  EXPECT_FALSE(is_known("startpos moves g1f3 g8f6 b1a3 f6g8 a3b5 g8f6 b5c3"));
  EXPECT_FALSE(is_known("startpos moves g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 b1c3"));
}

TEST(EvaluationCache, KeepsNearlyAllOfTheNewestThirdOfWhatFits) {
  constexpr uint64_t kFit = 3000;
  EvaluationCache cache(kFit * EvaluationCache::kEntryBytes);
  const Game game;
  Leaf leaf = evaluated(*kHashed(), game);
  for (uint64_t i = 1; i <= 10 * kFit; ++i) {
    leaf.moves_left = static_cast<float>(i);
    cache.store(leaf, scramble(i));
  }
  uint64_t found = 0;
  for (uint64_t i = 10 * kFit; i > 10 * kFit - kFit / 3; --i) {
    if (!cache.find(leaf, scramble(i))) continue;
    EXPECT_EQ(leaf.moves_left, i);
    ++found;
  }
  EXPECT_GT(found, 990);
  EXPECT_FALSE(cache.find(leaf, scramble(1)));
}

TEST(EvaluationCache, TellsCountsApartOnlyAsFinelyAsTheNetwork) {
  EvaluationCache cache(1 << 16, 10);
  const auto key_at = [&](int count) {
    const Game game = game_of("fen 7k/8/8/8/8/8/8/R3K3 w - - " + std::to_string(count) + " 40");
    return cache.key_of(evaluated(*kHashed(), game));
  };
  EXPECT_EQ(key_at(10), key_at(19));
  EXPECT_NE(key_at(19), key_at(20));
}

TEST(Thinker, SurvivesOutputsThatAreNotFinite) {
  const auto broken = evaluators_from([](Leaf& leaf) {
    evaluate_uniformly(leaf);
    (leaf.position().key() % 2 == 0 ? leaf.priors[0] : leaf.wdl.win) = NAN;
  });
  EXPECT_EQ(analysed("startpos", {.nodes = 200}, broken).best().stats.value, 0);
}

TEST(Thinker, PassesOnAFailureOfAnyThread) {
  std::atomic<int> calls = 0;
  const auto failing = evaluators_from([&](Leaf& leaf) {
    if (++calls == 500) throw InputError("the device is gone");
    evaluate_uniformly(leaf);
  });
  EXPECT_EQ(refusal([&] { analysed("startpos", {}, failing, 3); }), "the device is gone");
}

TEST(Thinker, PlaysTheShortestMateWhateverTheNetworkPrefers) {
  // Mate in two begins with a king's move, to which this network gives no chance.
  const auto kingless = evaluators_from([](Leaf& leaf) {
    evaluate_by_material(leaf);
    for (size_t i = 0; i < leaf.moves.size(); ++i)
      leaf.priors[i] =
          leaf.moves[i].piece() == King && leaf.position().mover() == White ? 0 : 0.05F;
  });
  Thinker thinker(kingless, {});
  Game game = game_of("fen 7k/8/5K2/8/8/8/8/RR6 w - - 0 1");
  const Analysis analysis = thinker.think(game.history(), {.nodes = 100000});
  expect_sound(analysis, game);
  EXPECT_EQ(analysis.best().score.mate, 2);
  game.play(analysis.best().moves[0]);
  game.play(analysis.best().moves[1]);
  EXPECT_EQ(thinker.think(game.history(), {.nodes = 1}).best().score.mate, 1);
}

TEST(Thinker, FindsTheMateThatItIsAskedFor) {
  const Analysis analysis =
      analysed("fen r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1", {.mate = 3}, kHashed);
  EXPECT_EQ(best_of(analysis), "f6a6");
  EXPECT_EQ(analysis.best().score.mate, 3);
}

TEST(MateFinder, HeedsDrawsAndItsBudget) {
  const auto mate_in = [](std::string_view line, uint64_t positions = 1000000) {
    const Game game = game_of(line);
    return MateFinder(game.history(), legal_moves(game.position()))
        .find(3, positions, [] { return false; })
        .size();
  };
  EXPECT_EQ(mate_in("fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"), 3);
  EXPECT_EQ(mate_in("fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 98 1"), 0);
  EXPECT_EQ(mate_in("fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", 30), 0);
  // The only way to mate in two passes through a position for the second time, or the third.
  const std::string once = "fen kbK5/pp6/RP6/8/8/8/8/8 b - - 0 1 moves b8c7 a6a1 c7b8";
  EXPECT_EQ(mate_in(once), 3);
  EXPECT_EQ(mate_in(once + " a1a6 b8c7 a6a1 c7b8"), 0);
}

TEST(Recycler, HalvesCountsBeforeTheyGrowTooLargeForAFloat) {
  Tree tree(1 << 20);
  Walker walker({});
  HashEvaluator evaluator;
  for (Leaf* leaf = &walker.plant(tree, Game().history(), {}); walker.tally().visits < 100;
       leaf = walker.simulate(tree)) {
    evaluator.evaluate(*leaf);
    walker.accept_evaluation();
  }
  const MoveStats before = best_move_of(tree, tree.root());
  tree.root().visits = Recycler::kMostVisits + 2;
  ASSERT_TRUE(Recycler().recycle(tree, [] { return false; }));
  EXPECT_EQ(tree.root().visits, Recycler::kMostVisits / 2 + 1);
  EXPECT_EQ(stats_of(tree, tree.root(), before.move).visits, (before.visits + 1) / 2);
}

TEST(Tablebase, DecidesAtTheRootAndInTheSearch) {
  REQUIRE_DATA("syzygy");
  if (const std::string reason = Tablebase::why_unavailable(); !reason.empty())
    GTEST_SKIP() << reason;
  EXPECT_THAT(refusal([] { Tablebase(source_path("docs")); }), testing::HasSubstr("no Syzygy"));
  Thinker thinker(evaluators_from(evaluate_uniformly),
                  {.threads = 2, .tablebase = std::make_shared<Tablebase>(data_path("syzygy"))});
  const auto think = [&](std::string_view line, uint64_t nodes) {
    return thinker.think(game_of(line).history(), {.nodes = nodes});
  };
  // A queen would stalemate.
  EXPECT_EQ(best_of(think("fen 8/k1P5/2K5/8/8/8/8/8 w - - 0 1", 1)), "c7c8r");
  EXPECT_EQ(think("fen 8/8/8/4k3/8/8/8/R3K3 w - - 90 1", 50).best().stats.proof, Proof::Draw);
  // After Ra1 the king's reply would bring the first position about for the third time.
  const Analysis repeating =
      think("fen 8/8/8/4k3/8/8/8/R3K3 w - - 0 1 moves a1a2 e5e6 a2a1 e6e5 a1a2 e5d6 a2a3 d6e6", 1);
  EXPECT_EQ(repeating.lines.back().stats.proof, Proof::Draw);
  EXPECT_EQ(to_uci(repeating.lines.back().stats.move), "a3a1");
  // Four pieces, and no table for them: the capture leads into one.
  const Analysis above = think("fen 8/8/8/4k3/8/8/n7/R3K3 w - - 0 1", 2000);
  EXPECT_EQ(best_of(above), "a1a2");
  EXPECT_GT(above.best().score.centipawns, 10000);
  EXPECT_GT(above.tablebase_hits, 0);
}

}  // namespace
}  // namespace shahmat
