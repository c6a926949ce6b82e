#include <gmock/gmock.h>

#include "engine/notation/move_text.h"
#include "engine/play/thinker.h"
#include "engine/search/hash_evaluator.h"
#include "tests/engine/play/uci_client.h"

namespace shahmat {
namespace {

const EvaluatorFactory kByMaterial = evaluators_from(evaluate_by_material);
const EvaluatorFactory kByHash = hash_evaluators();

std::vector<Line> lines_of(const Analysis& analysis) {
  std::vector<Line> lines = analysis.lines;
  std::erase_if(lines, [](const Line& line) { return line.moves.empty(); });
  return lines;
}

std::vector<int> mates_of(const Analysis& analysis) {
  std::vector<int> mates;
  for (const Line& line : lines_of(analysis)) mates.push_back(line.score.mate);
  return mates;
}

Analysis in_lines(size_t count, std::string_view line, const SearchLimits& limits,
                  int threads = 1) {
  return Thinker(kByMaterial, {.threads = threads})
      .think(game_of(line).history(), limits, {}, {count});
}

TEST(Lines, EachGetsItsShareAndItsDepthInOrderOfScores) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const auto evaluators =
        evaluators_from([](Leaf& leaf) { HashEvaluator().evaluate(leaf); }, seed % 3 == 0 ? 16 : 1);
    Thinker thinker(evaluators, {.bytes = seed % 5 == 0 ? 400'000U : 1U << 24,
                                 .threads = seed % 6 == 1 ? 2 : 1,
                                 .search = seed < 6 ? SearchOptions{} : SearchOptions::adaptive()});
    const size_t count = 2 + seed % 4;
    const Analysis analysis =
        thinker.think(random_game(seed, 4).history(), {.nodes = 8000}, {}, {count});
    const std::vector<Line> lines = lines_of(analysis);
    ASSERT_EQ(lines.size(), count);
    EXPECT_EQ(analysis.nodes, 8000);
    for (const Line& line : lines) {
      EXPECT_GT(line.stats.visits, 8000 / count / 10);
      EXPECT_EQ(line.depth, depth_for(line.stats.visits));
    }
    EXPECT_TRUE(std::ranges::is_sorted(lines, std::greater(),
                                       [](const Line& line) { return line.score.centipawns; }));
  }
}

TEST(Lines, GoOnAfterTheFirstIsProven) {
  for (const int threads : {1, 2}) {
    const Analysis two =
        in_lines(3, "fen 6k1/5ppp/8/8/8/8/5PPP/RR4K1 w - - 0 1", {.nodes = 3000}, threads);
    EXPECT_THAT(mates_of(two), testing::ElementsAre(1, 1, 0));
    EXPECT_GT(two.lines[2].stats.visits, 100);
    EXPECT_FALSE(two.proven);
    const Analysis all = in_lines(2, "fen 6k1/5ppp/8/8/8/8/5PPP/RR4K1 w - - 0 1", {}, threads);
    EXPECT_THAT(mates_of(all), testing::ElementsAre(1, 1));
    EXPECT_TRUE(all.proven);
  }
}

TEST(Lines, KeepToTheMovesAllowedAndProveLosses) {
  const std::string start = "fen 6k1/5ppp/8/8/8/1q6/r4PPP/3R2K1 w - - 0 1";
  SearchLimits limits{.nodes = 30000};
  for (const char* move : {"d1a1", "d1f1", "d1d8"})
    limits.only.push_back(find_uci_move(game_of(start).position(), move));
  const Analysis analysis = in_lines(5, start, limits);
  EXPECT_THAT(mates_of(analysis), testing::ElementsAre(1, 0, testing::Lt(0)));
  EXPECT_LT(analysis.lines[1].score.centipawns, -200);
  EXPECT_EQ(to_uci(analysis.lines[2].stats.move), "d1a1");
}

TEST(Lines, AllReachTheDepthAskedFor) {
  const std::vector<Line> lines = lines_of(in_lines(4, "startpos", {.depth = 5}));
  ASSERT_EQ(lines.size(), 4);
  for (const Line& line : lines) EXPECT_GE(line.depth, 5);
}

TEST(Lines, LeaveNoTraceInTheSearchOfOne) {
  const Game game;
  const Line fresh = Thinker(kByHash, {}).think(game.history(), {.nodes = 2000}).best();
  Thinker thinker(kByHash, {});
  thinker.think(game.history(), {.nodes = 5000}, {}, {5});
  const Line later = thinker.think(game.history(), {.nodes = 2000}).best();
  EXPECT_EQ(later.moves, fresh.moves);
  EXPECT_EQ(later.stats.visits, fresh.stats.visits);
}

TEST(Lines, ShowTheNetworksPriorsWhateverTheSearchMakesOfThem) {
  Thinker thinker(kByHash, {});
  Game game;
  for (int ply = 0; ply < 3; ++ply) {
    const Leaf leaf = evaluated(*kByHash(), game);
    SearchLimits limits{.nodes = 3000};
    if (ply == 2) limits.only = {leaf.moves[0], leaf.moves[1]};
    const Analysis analysis = thinker.think(game.history(), limits);
    EXPECT_EQ(analysis.root_visits > analysis.nodes, ply == 1);
    for (const Line& line : analysis.lines) {
      const size_t index = std::ranges::find(leaf.moves, line.stats.move) - leaf.moves.begin();
      EXPECT_EQ(line.network_prior, leaf.priors[index]);
    }
    game.play(analysis.best().stats.move);
  }
}

TEST(Lines, OfALevelAreOneAndScoreOnlyASearchedMove) {
  UciClient client;
  client.send(
      "setoption name UCI_LimitStrength value true;setoption name UCI_Elo value 900;"
      "setoption name MultiPV value 3;setoption name VerboseMoveStats value true;"
      "position startpos moves e2e4 e7e5 g1f3 d8h4");
  int scored = 0;
  for (int move = 0; move < 150; ++move) {
    const std::string said = client.ask("go movetime 60000");
    const bool searched =
        said.find(concat(split_words(said).back(), " N: 0 ")) == std::string::npos;
    EXPECT_EQ(said.find(" score ") != std::string::npos, searched) << said;
    EXPECT_THAT(said, testing::Not(testing::HasSubstr("multipv 2")));
    scored += searched ? 1 : 0;
  }
  EXPECT_THAT(scored, testing::AllOf(testing::Gt(0), testing::Lt(150)));
}

}  // namespace
}  // namespace shahmat
