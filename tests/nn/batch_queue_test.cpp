
#include "base/threads.h"
#include "engine/notation/fen.h"
#include "nn/batching/queue_evaluator.h"
#include "nn/batching/simulated_device.h"
#include "nn/encoding/lc0_planes.h"
#include "records/file/shard.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

std::shared_ptr<BatchQueue> instant_queue(size_t batch_size) {
  return simulated_queue(
      {.evaluations_per_second = 1e9, .launch_seconds = 1e-5, .batch_size = batch_size});
}

TEST(BatchQueue, GivesEachLeafItsOwnResultsWhateverSharesItsBatch) {
  const Outputs alone = Outputs::of(queue_evaluators({instant_queue(1)}, 1), 100);
  ASSERT_NE(alone.leaves[2].wdl.win, alone.leaves[3].wdl.win);
  const BatchQueues queues{instant_queue(7), instant_queue(32)};
  constexpr int kThreads = 4, kRounds = 20;
  std::atomic<bool> failed = false;
  run_in_parallel(kThreads, failed, [&](int thread) {
    for (int round = 0; round < kRounds; ++round)
      EXPECT_EQ(alone.error_of(queue_evaluators(queues, 1 + thread)), 0);
  });
  EXPECT_EQ(queues[0]->totals().evaluations + queues[1]->totals().evaluations,
            100 * kThreads * kRounds);
  for (const auto& queue : queues) {
    EXPECT_GT(queue->totals().evaluations, queue->totals().batches);
    EXPECT_EQ(queue->load(), 0);
  }
}

// The slower device outlasts the polling, after which the threads must still be woken.
TEST(BatchQueue, GivesTheSameResultsWhenItsThreadsPoll) {
  const Outputs asleep = Outputs::of(queue_evaluators({instant_queue(1)}, 1), 20);
  for (const double seconds : {1e-5, 3e-3}) {
    const auto queue = simulated_queue({.evaluations_per_second = 1e9,
                                        .launch_seconds = seconds,
                                        .batch_size = 7,
                                        .waiting = Waiting::Polls});
    std::atomic<bool> failed = false;
    run_in_parallel(3, failed, [&](int /*thread*/) {
      EXPECT_EQ(asleep.error_of(queue_evaluators({queue}, 3)), 0);
    });
    EXPECT_EQ(queue->totals().evaluations, 3 * 20);
  }
}

TEST(BatchQueue, SendsABatchOffWhenItsMovesRunOut) {
  Outputs crowded = Outputs::of(queue_evaluators({instant_queue(1)}, 1), 2);
  ASSERT_EQ(crowded.leaves[0].moves.size(), 218);
  crowded.games.assign(64, Game(crowded.games[0]));
  crowded.leaves.assign(64, Leaf(crowded.leaves[0]));
  const auto queue = instant_queue(64);
  EXPECT_EQ(crowded.error_of(queue_evaluators({queue}, 1)), 0);
  EXPECT_GT(queue->totals().batches, 3);
}

TEST(BatchQueue, HandsADevicesErrorToTheSearch) {
  struct BrokenLane final : Lane {
    BatchBuffers buffers() override {
      return {&lc0_encoder(), planes, outputs, starts, values, priors};
    }
    size_t run(size_t /*positions*/) override { throw Error("the device fell off the bus"); }

    alignas(PackedPlanes) std::array<std::byte, sizeof(PackedPlanes)> planes{};
    std::array<uint32_t, 2> starts{};
    alignas(uint16_t) std::array<std::byte, 2 * move_capacity(1)> outputs{};
    std::array<float, move_capacity(1)> values{}, priors{};
  };
  std::vector<std::unique_ptr<Lane>> lanes;
  lanes.push_back(std::make_unique<BrokenLane>());
  const EvaluatorFactory evaluators =
      queue_evaluators({std::make_shared<BatchQueue>(std::move(lanes), SearchAdvice())}, 1);
  EXPECT_THAT([&] { Outputs::of(evaluators); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("fell off")));
}

TEST(BatchQueue, ServesSelfplayThroughChangesOfNetwork) {
  const auto queue = instant_queue(8);
  Resignation resignation({});
  std::vector<GameRecord> games;
  Selfplayer player(
      {.simulations = 4, .max_plies = 30}, resignation, 1,
      [&](GameRecord&& game) { games.push_back(std::move(game)); }, 50);
  for (uint64_t slice = 0; slice == 0 || player.play() > 0; ++slice) {
    if (slice % 101 == 0) player.use_network({queue_evaluators({queue}, 1 + slice % 2), slice});
  }
  ASSERT_EQ(games.size(), 50);
  for (const GameRecord& game : games) EXPECT_NO_THROW(replay(game));
  EXPECT_GT(games.back().networks.size(), 1);
  EXPECT_EQ(player.dropped_games(), 0);
}

// Each output depends on all of the planes, so a key that left anything out would change a game.
TEST(Selfplay, PlaysTheSameGamesWithItsCacheAndAsksForFewer) {
  const auto play = [](SelfplayOptions options, CacheUse cache) {
    options.cache = cache;
    const auto queue = instant_queue(4);
    Resignation resignation({.enabled = false});
    std::vector<GameRecord> games;
    Selfplayer player(
        options, resignation, 1, [&](GameRecord&& game) { games.push_back(std::move(game)); }, 24);
    player.use_network({queue_evaluators({queue}, 1)});
    while (player.play() > 0) {
    }
    std::ranges::sort(games, {}, &GameRecord::id);
    return std::pair{encode_shard(games), static_cast<double>(queue->totals().evaluations)};
  };
  // Lone kings and pawns reach each position by many orders of moves.
  const Position ending = parse_fen("4k3/p7/8/8/8/8/P7/4K3 w - - 0 1");
  for (const SelfplayOptions& options :
       {SelfplayOptions{.max_plies = 30},
        {.random_plies = 0, .max_plies = 30, .start = ending},
        {.root = RootKind::Puct, .chess960_share = 0.5F, .max_plies = 30}}) {
    const auto [plain_games, all] = play(options, CacheUse::Never);
    const auto [cached_games, fewer] = play(options, CacheUse::Always);
    EXPECT_TRUE(cached_games == plain_games);
    EXPECT_GT(all / fewer, 1.1);
    EXPECT_TRUE(play(options, CacheUse::WhenItPays).first == plain_games);
  }
}

TEST(EvaluationCache, GivesOneKeyOnlyToLeavesWithTheSamePlanes) {
  const EvaluationCache cache(1 << 10, 1, kHistorySlots);
  const auto key_of = [&](std::string_view line) {
    const Game game = game_of(line);
    return cache.key_of(evaluated(*evaluators_from(evaluate_uniformly)(), game));
  };
  const std::string eight_more = " e2e4 e7e5 d2d4 d7d5 a2a3 a7a6 h2h3 h7h6";
  EXPECT_NE(key_of("startpos moves g1f3 g8f6 b1c3"), key_of("startpos moves b1c3 g8f6 g1f3"));
  EXPECT_EQ(key_of("startpos moves g1f3 g8f6 b1c3 b8c6" + eight_more),
            key_of("startpos moves b1c3 b8c6 g1f3 g8f6" + eight_more));
  EXPECT_NE(key_of("startpos moves e2e4"),
            key_of("fen rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"));
}

TEST(BatchQueue, LetsSelfplayEndWithBatchesInFlight) {
  const auto queue = simulated_queue({.evaluations_per_second = 1000, .batch_size = 8});
  Resignation resignation({});
  {
    Selfplayer player({}, resignation, 1, [](GameRecord&&) {});
    player.use_network({queue_evaluators({queue}, 1)});
    EXPECT_EQ(player.play(), 8);
  }
  EXPECT_EQ(queue->totals().evaluations, 8 * (kLanesPerDevice + 2));
}

}  // namespace
}  // namespace shahmat
