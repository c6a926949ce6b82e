#include <set>

#include "engine/notation/fen.h"
#include "engine/notation/move_text.h"
#include "records/file/shard.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

// Its first mover despairs throughout.
GameRecord despairing_game(float depth, Result result) {
  GameRecord game;
  game.result = result;
  for (int ply = 0; ply < 8; ++ply)
    game.moves.push_back({.value = Wdl::from_value(ply % 2 == 0 ? -depth : depth, 0)});
  return game;
}

// Self-play gives such a network one batch in each slice of its work.
EvaluatorFactory slow_evaluators(const std::function<void(Leaf&)>& evaluate, size_t batch_size) {
  struct Slow final : Evaluator {
    explicit Slow(std::unique_ptr<Evaluator> quick) : inner(std::move(quick)) {}
    SearchAdvice advice() const override { return {.slow = true}; }
    size_t batch_size() const override { return inner->batch_size(); }
    void submit(std::span<Leaf* const> leaves) override { inner->submit(leaves); }
    std::unique_ptr<Evaluator> inner;
  };
  return
      [quick = evaluators_from(evaluate, batch_size)] { return std::make_unique<Slow>(quick()); };
}

struct Playing {
  explicit Playing(const SelfplayOptions& options, const ResignationOptions& resign, uint64_t count)
      : resignation(resign),
        player(
            options, resignation, 1,
            [this](GameRecord&& game) { games.push_back(std::move(game)); }, count) {}

  void finish() {
    while (player.play() > 0) {
    }
  }

  std::vector<GameRecord> games;
  Resignation resignation;
  Selfplayer player;
};

TEST(Selfplay, PlaysWholeVariedGamesWithEitherRoot) {
  for (const RootKind root : {RootKind::Gumbel, RootKind::Puct}) {
    std::set<GameId> ids;
    std::set<uint64_t> positions;
    for (const GameRecord& game :
         play_games(12, {.root = root, .simulations = 8, .chess960_share = 0.3F})) {
      size_t ply = 0;
      replay(game, [&](const Position& position, const MoveList&, std::span<const uint8_t> policy) {
        EXPECT_EQ(policy.empty(), !game.moves[ply].train);
        if (ply++ == 10) positions.insert(position.key());
      });
      ids.insert(game.id);
    }
    EXPECT_EQ(ids.size(), 12);
    EXPECT_GE(positions.size(), 11);
  }
}

TEST(Selfplay, RepeatsForASeed) {
  EXPECT_EQ(encode_shard(play_games(3)), encode_shard(play_games(3)));
  EXPECT_NE(encode_shard(play_games(3)), encode_shard(play_games(3, {.simulations = 8}, 2)));
}

TEST(Selfplay, StoresEachMovesOwnTarget) {
  const Position start = parse_fen("7k/8/6K1/8/8/8/8/R7 w - - 0 1");
  const auto games = play_games(
      1, {.simulations = 32, .gumbel = {.candidates = 32}, .random_plies = 0, .start = start});
  ASSERT_EQ(games[0].moves.size(), 1);
  replay(games[0], [](const Position&, const MoveList& moves, std::span<const uint8_t> policy) {
    for (size_t i = 0; i < moves.size(); ++i) EXPECT_EQ(policy[i] == 0, to_uci(moves[i]) == "a1a8");
  });
}

TEST(Selfplay, FillsABatchFromManyGamesAndTakesUpANewNetwork) {
  Playing playing({.simulations = 4, .max_plies = 20}, {}, 16);
  playing.player.use_network({slow_evaluators(evaluate_uniformly, 16), 1, true});
  EXPECT_EQ(playing.player.play(), 16);
  playing.player.use_network({slow_evaluators(evaluate_by_material, 16), 2, false});
  playing.finish();
  ASSERT_EQ(playing.games.size(), 16);
  for (const GameRecord& game : playing.games) {
    EXPECT_THAT(game.networks, testing::ElementsAre(1, 2));
    EXPECT_FALSE(game.from_zero);
  }
}

TEST(Selfplay, AsksTheNetworkOnlyForWhatItHasNotJustSeen) {
  Playing playing({.simulations = 32, .max_plies = 60}, {}, 4);
  size_t evaluations = 0;
  size_t repeated = 0;
  std::set<std::pair<uint64_t, int>> seen;
  playing.player.use_network({evaluators_from([&](Leaf& leaf) {
    evaluate_by_material(leaf);
    ++evaluations;
    repeated +=
        seen.emplace(leaf.position().key(), leaf.position().halfmove_clock()).second ? 0 : 1;
  })});
  playing.finish();
  EXPECT_GT(evaluations, 1000);
  EXPECT_LT(repeated, evaluations / 50);
}

TEST(Selfplay, UsesItsCacheJustWhileItWaitsForTheDevice) {
  struct Device final : Evaluator {
    explicit Device(const bool& slow) : is_slow(slow) {}
    bool is_asynchronous() const override { return true; }
    size_t batch_size() const override { return 2; }
    size_t batches_in_flight() const override { return 2; }
    double seconds_waited() const override { return waited; }
    void submit(std::span<Leaf* const> leaves) override {
      for (Leaf* leaf : leaves) evaluate_by_material(*leaf);
      waited += is_slow ? 1000 : 0;
    }

    const bool& is_slow;
    double waited = 0;
  };
  bool slow = true;
  Playing playing({.simulations = 32}, {}, Selfplayer::kEndless);
  playing.player.use_network({[&] { return std::make_unique<Device>(slow); }});
  const auto evaluations_a_move = [&] {
    for (int settling = 0; settling < 600; ++settling) playing.player.play();
    const double before = playing.player.moves_searched();
    size_t evaluations = 0;
    while (evaluations < 6000) evaluations += playing.player.play();
    return static_cast<double>(evaluations) / (playing.player.moves_searched() - before);
  };
  EXPECT_LT(evaluations_a_move(), 30);
  slow = false;
  EXPECT_GT(evaluations_a_move(), 32);
  slow = true;
  EXPECT_LT(evaluations_a_move(), 30);
}

TEST(Selfplay, ForgetsTheOutputsOfTheLastNetwork) {
  const auto drawing = [](float chance) {
    return slow_evaluators(
        [=](Leaf& leaf) {
          evaluate_uniformly(leaf);
          leaf.wdl = Wdl::from_value(0, chance);
        },
        2);
  };
  // Every game searches the same few positions.
  Playing playing({.simulations = 8, .random_plies = 0, .max_plies = 1}, {}, 60);
  playing.player.use_network({drawing(1), 1});
  while (playing.games.size() < 30) playing.player.play();
  playing.player.use_network({drawing(0), 2});
  playing.finish();
  for (const GameRecord& game : playing.games) {
    if (game.networks.size() > 1) continue;
    EXPECT_NEAR(game.moves[0].value.draw, game.networks[0] == 1 ? 1 : 0, 0.05);
  }
}

TEST(Selfplay, DropsAndCountsGamesThatMetNaN) {
  Playing playing({.simulations = 4, .max_plies = 30}, {}, 10);
  playing.player.use_network({evaluators_from([](Leaf& leaf) {
    evaluate_uniformly(leaf);
    if (leaf.position().key() % 200 == 0) leaf.wdl.loss = NAN;
  })});
  playing.finish();
  EXPECT_EQ(playing.games.size(), 10);
  EXPECT_GT(playing.player.dropped_games(), 0);
  EXPECT_NO_THROW(encode_shard(playing.games));
}

TEST(Selfplay, GivesUpOnANetworkThatIsAlwaysNaN) {
  Playing playing({}, {}, 10);
  playing.player.use_network({evaluators_from([](Leaf& leaf) { leaf.priors.fill(NAN); })});
  EXPECT_THROW(playing.finish(), Error);
}

TEST(Resignation, WaitsForEvidenceAndThenTakesTheLowestSafeThreshold) {
  Resignation resignation({.least_threshold = 0.8F, .max_error_rate = 0.05F});
  EXPECT_EQ(resignation.report().threshold, Resignation::kNever);
  for (int i = 0; i < 100; ++i)
    resignation.observe_played_out(despairing_game(0.95F, Result::BlackWins));
  EXPECT_FLOAT_EQ(resignation.report().threshold, 0.8F);
  for (int i = 0; i < 20; ++i)
    resignation.observe_played_out(despairing_game(0.855F, Result::Draw));
  EXPECT_FLOAT_EQ(resignation.report().threshold, 0.86F);
  for (int i = 0; i < 20; ++i)
    resignation.observe_played_out(despairing_game(0.95F, Result::WhiteWins));
  EXPECT_EQ(resignation.report().threshold, Resignation::kNever);
  EXPECT_EQ(resignation.report().cases, 140);
  EXPECT_EQ(resignation.report().errors, 40);
}

// White is two rooks down and can force a draw, which a material count at few nodes does not see.
TEST(Resignation, MeasuresItsErrorsUnderTheRuleInUse) {
  Playing playing({.simulations = 16,
                   .random_plies = 0,
                   .max_plies = 60,
                   .start = parse_fen("6k1/6p1/8/7Q/8/7K/1r6/qr6 w - - 0 1")},
                  {.play_out_share = 0.5F, .least_threshold = 0.9F, .max_error_rate = 1}, 300);
  playing.player.use_network({evaluators_from(evaluate_by_material)});
  playing.finish();

  int cases = 0;
  int errors = 0;
  int resigned = 0;
  for (const GameRecord& game : playing.games) {
    std::array<int, 2> streak{};
    std::array<bool, 2> would_resign{};
    for (size_t ply = 0; ply < game.moves.size(); ++ply) {
      streak[ply % 2] = game.moves[ply].value.value() <= -0.9F ? streak[ply % 2] + 1 : 0;
      would_resign[ply % 2] = would_resign[ply % 2] || streak[ply % 2] >= 3;
    }
    for (const Color color : {White, Black}) {
      cases += game.played_out && would_resign[color] ? 1 : 0;
      errors += game.played_out && would_resign[color] && game.result != loss_for(color) ? 1 : 0;
    }
    if (game.ending != Ending::Resignation) continue;
    ++resigned;
    EXPECT_FALSE(game.played_out);
    EXPECT_TRUE(would_resign[game.result == Result::BlackWins ? White : Black]);
  }
  EXPECT_GT(resigned, 20);
  EXPECT_GT(errors, 0);
  EXPECT_EQ(playing.resignation.report().cases, cases);
  EXPECT_EQ(playing.resignation.report().errors, errors);
}

}  // namespace
}  // namespace shahmat
