#include <set>
#include <thread>

#include "arena/match.h"
#include "engine/search/hash_evaluator.h"
#include "nn/batching/queue_evaluator.h"
#include "nn/batching/simulated_device.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

PlayerFactory searching(const EvaluatorFactory& evaluators, const MoveLimit& limit) {
  return [=] { return make_search_player(evaluators, limit); };
}

std::shared_ptr<BatchQueue> device_of(size_t batch_size, double launch_seconds) {
  return simulated_queue(
      {.evaluations_per_second = 1e9, .launch_seconds = launch_seconds, .batch_size = batch_size});
}

MatchOptions short_games(int games, int games_at_once, int threads) {
  return {.games = games,
          .games_at_once = games_at_once,
          .threads = threads,
          .rules = {.adjudication = {.most_moves = 3}}};
}

// Each game's moves and scores, in the order of their pairs.
std::vector<uint64_t> games_of(const PlayerFactory& first, const PlayerFactory& second,
                               const MatchOptions& options) {
  std::vector<uint64_t> games;
  run_match(first, second, options, [&](int /*number*/, const PlayedPair& pair) {
    for (const PlayedGame& game : pair) {
      uint64_t& digest = games.emplace_back(game.outcome.fingerprint);
      for (const auto& turn : game.turns)
        digest = derive_seed(digest, turn.chosen.score.value_or(Score()).centipawns);
    }
    return true;
  });
  return games;
}

TEST(Scheduling, FillsADevicesBatchesFromFewThreadsAndChangesNoGame) {
  constexpr int kGames = 400;
  const auto play = [](const auto& first, const auto& second, const MatchOptions& options) {
    return games_of(searching(queue_evaluators({first}, 1), {8}),
                    searching(queue_evaluators({second}, 1), {7}), options);
  };
  const auto one_at_a_time = play(device_of(1, 0), device_of(1, 0), short_games(kGames, 1, 1));
  ASSERT_EQ(one_at_a_time.size(), kGames);
  for (const int threads : {1, 2}) {
    const auto first = device_of(25, 200e-6), second = device_of(25, 200e-6);
    EXPECT_EQ(play(first, second, short_games(kGames, kGames, threads)), one_at_a_time);
    EXPECT_GT(std::min(first->totals().fill(), second->totals().fill()), 0.7);
    // Each has answered its own player.
    EXPECT_GT(first->totals().evaluations, 1.05 * second->totals().evaluations);
  }
}

TEST(Scheduling, DoesNotLetAPlayerOnTheCpuThinOutADevicesBatches) {
  const auto on_cpu = searching([] { return std::make_unique<HashEvaluator>(); }, {100});
  const auto play = [&](const auto& device, int games_at_once) {
    return games_of(searching(queue_evaluators({device}, 1), {4}), on_cpu,
                    short_games(64, games_at_once, 1));
  };
  const auto device = device_of(16, 200e-6);
  EXPECT_EQ(play(device, 64), play(device_of(1, 0), 1));
  EXPECT_GT(device->totals().fill(), 0.7);
}

TEST(Scheduling, GivesEachGameAThreadOnlyIfAPlayerNeedsOne) {
  const auto threads_used = [](const MoveLimit& limit) {
    std::mutex mutex;
    std::set<std::thread::id> threads;
    const auto player = [&] {
      const std::scoped_lock lock(mutex);
      threads.insert(std::this_thread::get_id());
      return make_search_player(queue_evaluators({device_of(1, 0)}, 1), limit);
    };
    EXPECT_EQ(run_match(player, player, short_games(6, 6, 2)).games(), 6);
    return threads.size();
  };
  EXPECT_EQ(threads_used({.nodes = 2}), 2);
  EXPECT_EQ(threads_used({.nodes = 2, .milliseconds = 10000}), 6);
}

TEST(Scheduling, StopsWithBatchesInFlightAndKeepsTheFinishedPairs) {
  const auto player = searching(queue_evaluators({device_of(8, 200e-6)}, 1), {4});
  std::stop_source source;
  MatchOptions options = short_games(100000, 40, 2);
  options.stop = source.get_token();
  int pairs = 0;
  const MatchScore score =
      run_match(player, player, options, [&](int /*number*/, const auto& /*pair*/) {
        if (++pairs == 3) source.request_stop();
        return true;
      });
  EXPECT_EQ(score.games(), 2 * pairs);
  EXPECT_THAT(pairs, testing::AllOf(testing::Ge(3), testing::Lt(1000)));
}

TEST(Scheduling, PassesOnTheFailureOfANetwork) {
  std::atomic<int> calls = 0;
  const auto failing = evaluators_from([&](Leaf& leaf) {
    if (++calls == 100) throw InputError("the network is gone");
    evaluate_uniformly(leaf);
  });
  const auto on_device = searching(queue_evaluators({device_of(8, 200e-6)}, 1), {4});
  EXPECT_EQ(
      refusal([&] { run_match(on_device, searching(failing, {4}), short_games(100000, 40, 2)); }),
      "the network is gone");
}

}  // namespace
}  // namespace shahmat
