#include "engine/play/strength_limit.h"

#include <gmock/gmock.h>

#include <set>

#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

// It likes a capture best, and next the moves to a8.
void evaluate_greedily(Leaf& leaf) {
  evaluate_uniformly(leaf);
  float sum = 0;
  for (size_t i = 0; i < leaf.moves.size(); ++i) {
    const Move move = leaf.moves[i];
    const float quiet = move.to() == 56 ? 100 : 1;
    sum += leaf.priors[i] = leaf.position().is_capture(move) ? 1e4F : quiet;
  }
  for (size_t i = 0; i < leaf.moves.size(); ++i) leaf.priors[i] /= sum;
}

std::set<std::string> moves_at(const StrengthLimit& level, std::string_view line) {
  Thinker thinker(evaluators_from(evaluate_greedily),
                  {.bytes = 1 << 20, .search = StrengthLimit::kSearch});
  const Game game = game_of(line);
  Random random(1);
  std::set<std::string> moves;
  for (int i = 0; i < 40; ++i)
    moves.insert(to_uci(level.think(thinker, game.history(), {}, random).analysis.best().moves[0]));
  return moves;
}

TEST(StrengthLimit, GivesMoreNodesAndFewerErrorsAtEveryStep) {
  for (int elo = StrengthLimit::kLeastElo; elo < StrengthLimit::kMostElo; elo += 50) {
    const StrengthLimit weaker = StrengthLimit::for_elo(elo);
    const StrengthLimit stronger = StrengthLimit::for_elo(elo + 50);
    EXPECT_GE(stronger.nodes, weaker.nodes);
    EXPECT_LE(stronger.temperature, weaker.temperature);
    EXPECT_LT(stronger.oversight, weaker.oversight) << elo;
  }
}

TEST(StrengthLimit, MissesWhatItOverlooks) {
  const std::string knight_hangs = "fen 8/8/8/3k4/8/8/4K3/R6n w - - 0 1";
  EXPECT_THAT(moves_at({1, 0.01, 0}, knight_hangs), testing::ElementsAre("a1h1"));
  EXPECT_THAT(moves_at({1, 0.01, 1}, knight_hangs), testing::ElementsAre("a1a8"));
  // It always sees a check.
  EXPECT_THAT(moves_at({1, 0.01, 1}, "fen 8/8/8/3k4/8/8/5K2/R6n w - - 0 1"),
              testing::ElementsAre("a1h1"));
}

TEST(StrengthLimit, PlaysOnlyLegalMovesWhateverItOverlooks) {
  Thinker thinker(evaluators_from(evaluate_greedily),
                  {.bytes = 1 << 20, .search = StrengthLimit::kSearch});
  Random random(1);
  size_t plies = 0;
  for (int number = 0; number < 960; number += 96) {
    for (Game game(Position::chess960(number));
         game.ending() == Ending::None && game.moves().size() < 120; ++plies) {
      const Move move = StrengthLimit{3, 1, 0.6}
                            .think(thinker, game.history(), {}, random)
                            .analysis.best()
                            .stats.move;
      ASSERT_THAT(legal_moves(game.position()), testing::Contains(move));
      game.play(move);
    }
  }
  EXPECT_GT(plies, 500);
}

}  // namespace
}  // namespace shahmat
