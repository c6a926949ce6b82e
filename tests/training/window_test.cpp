#include <map>
#include <set>

#include "engine/board/movegen.h"
#include "engine/notation/fen.h"
#include "nn/encoding/lc0_planes.h"
#include "records/game/policy_code.h"
#include "tests/support/property.h"
#include "tests/support/support.h"
#include "training/config/run_config.h"
#include "training/window/replay_window.h"

namespace shahmat {
namespace {

const auto& planes_of(const InputBatch& batch, size_t position) {
  return reinterpret_cast<const PackedPlanes*>(batch.positions.data())[position].planes;
}

std::vector<uint16_t> policy_outputs_of(const InputBatch& batch, size_t position) {
  const auto* all = reinterpret_cast<const uint16_t*>(batch.moves.data());
  return {all + batch.move_starts[position], all + batch.move_starts[position + 1]};
}

RC_GTEST_PROP(PackedPosition, UnpacksToTheSame, (uint64_t seed, uint8_t plies)) {
  const Game game = random_game(seed, plies);
  for (const Position& position : game.history()) {
    const Position unpacked = PackedPosition(position).unpack();
    RC_ASSERT(unpacked.key() == position.key());
    RC_ASSERT(unpacked.en_passant() == position.en_passant());
    RC_ASSERT(unpacked.halfmove_clock() == position.halfmove_clock());
    RC_ASSERT(unpacked.repetitions() == position.repetitions());
  }
}

TEST(ValueTargets, BlendTheResultWithTheSearchesBackwards) {
  GameRecord game;
  game.result = Result::BlackWins;
  game.ending = Ending::Checkmate;
  game.moves = {{.simulations = 1, .value = {0, 1, 0}},
                {.simulations = 1, .value = {0.6F, 0.4F, 0}}};
  EXPECT_FLOAT_EQ(value_targets(game, 0.75F)[1].win, 0.9F);
  EXPECT_FLOAT_EQ(value_targets(game, 0.75F)[0].loss, 0.675F);
  game.result = Result::Draw;
  game.ending = Ending::LengthLimit;
  EXPECT_FLOAT_EQ(value_targets(game, 1)[0].loss, 0.6F);
}

TEST(ReplayWindow, GivesTheTrainerWhatTheEngineSaw) {
  const GameRecord record = play_games(1, {.simulations = 8, .chess960_share = 1})[0];
  const auto targets = value_targets(record, WindowOptions().value_lambda);
  std::map<std::array<Bitboard, kInputPlanes>,
           std::tuple<std::vector<uint16_t>, std::vector<float>, float>>
      seen;
  Game game(record.start);
  replay(record, [&](const Position&, const MoveList& moves, std::span<const uint8_t> codes) {
    InputBatch engine(lc0_encoder());
    engine.add(game.history(), moves);
    std::vector<float> policy(codes.size());
    decode_policy(codes, policy.data());
    const size_t ply = game.moves().size();
    if (record.moves[ply].train)
      seen[planes_of(engine, 0)] = {policy_outputs_of(engine, 0), policy, targets[ply].win};
    game.play(record.moves[ply].move);
  });

  ReplayWindow window({.held_out_share = 0});
  window.add("", {&record, 1});
  TrainingBatch batch(lc0_encoder());
  Random random(1);
  window.sample(Training, 300, false, random, batch);
  for (size_t i = 0; i < 300; ++i) {
    const auto& [outputs, policy, win] = seen.at(planes_of(batch.inputs, i));
    EXPECT_TRUE(std::ranges::equal(policy_outputs_of(batch.inputs, i), outputs));
    EXPECT_TRUE(std::ranges::equal(batch.policy_of(i), policy));
    EXPECT_NEAR(batch.wdl[3 * i], win, 1e-4);
  }
}

TEST(ReplayWindow, TurnsTheTargetWithTheBoard) {
  const auto games = play_games(1, {.gumbel = {.candidates = 32},
                                    .random_plies = 0,
                                    .start = parse_fen("7k/8/6K1/8/8/8/8/R7 w - - 0 1")});
  ReplayWindow window({.held_out_share = 0});
  window.add("", games);
  TrainingBatch batch(lc0_encoder());
  Random random(1);
  window.sample(Training, 100, true, random, batch);
  std::set<Bitboard> kings;
  for (size_t i = 0; i < 100; ++i) {
    const auto& planes = planes_of(batch.inputs, i);
    kings.insert(planes[King]);
    const int output = policy_outputs_of(
        batch.inputs, i)[std::ranges::max_element(batch.policy_of(i)) - batch.policy_of(i).begin()];
    const int direction = output / 64 / 7;
    const Square to =
        output % 64 + std::array{8, 9, 1, -7, -8, -9, -1, 7}.at(direction) * (output / 64 % 7 + 1);
    EXPECT_EQ(bit(output % 64), planes[Rook]);
    EXPECT_NE(straights(to) & planes[6 + King], 0);
  }
  EXPECT_EQ(kings.size(), 8);
}

TEST(ReplayWindow, GrowsDropsTheOldestAndHoldsOutWholeGames) {
  EXPECT_EQ((WindowOptions{.initial = 100, .growth = 0.5, .max = 1000}.capacity(400)), 300);
  EXPECT_EQ((WindowOptions{.initial = 100, .growth = 0.5, .max = 1000}.capacity(4000)), 1000);

  const auto games = play_games(40, {.simulations = 2, .random_plies = 0, .max_plies = 3});
  ReplayWindow window({.initial = 4, .growth = 0, .held_out_share = 0});
  for (size_t i = 0; i < 5; ++i) window.add(concat(i), {&games[i], 1});
  window.trim(15);
  EXPECT_THAT(window.shard_names(), testing::ElementsAre("3", "4"));

  ReplayWindow split({.held_out_share = 0.5});
  split.add("", games);
  EXPECT_EQ(split.size(Training) + split.size(HeldOut), 120);
  EXPECT_EQ(split.size(HeldOut) % 3, 0);
  EXPECT_NEAR(static_cast<double>(split.size(HeldOut)), 60, 30);
}

double rate(const Schedule& schedule, uint64_t step, double budget_spent) {
  return schedule.full_rate(step) * schedule.share_allowed(budget_spent);
}

TEST(Schedule, WarmsUpHoldsAndDecays) {
  const Schedule schedule{
      .learning_rate = 1, .warmup_steps = 9, .decay_share = 0.5, .final_rate_share = 0.1};
  EXPECT_DOUBLE_EQ(rate(schedule, 0, 0), 0.1);
  EXPECT_DOUBLE_EQ(rate(schedule, 100, 0.5), 1);
  EXPECT_DOUBLE_EQ(rate(schedule, 100, 0.75), 0.55);
  EXPECT_DOUBLE_EQ(rate(schedule, 100, 1), 0.1);
}

TEST(Schedule, FallsWithTheRootOfALongRunsSteps) {
  const Schedule schedule{.learning_rate = 1,
                          .warmup_steps = 0,
                          .decay_share = 0.5,
                          .final_rate_share = 0.1,
                          .steady_steps = 100};
  EXPECT_DOUBLE_EQ(rate(schedule, 0, 0), 1);
  EXPECT_DOUBLE_EQ(rate(schedule, 100, 0), 1);
  EXPECT_DOUBLE_EQ(rate(schedule, 400, 0), 0.5);
  EXPECT_DOUBLE_EQ(rate(schedule, 1600, 1), 0.025);
  EXPECT_DOUBLE_EQ(schedule.full_rate(100, 300), 0.5);
}

TEST(Schedule, ClimbsBackOverAShareOfAllEarlierSteps) {
  Schedule schedule{.decay_share = 0.5, .final_rate_share = 0.03, .rewarm_share = 0.5};
  for (const int earlier : {1000, 100000}) {
    int steps = earlier;
    for (double share = 0.03; share < 1; ++steps) share = schedule.next_share(share, 0, steps);
    EXPECT_NEAR(static_cast<double>(steps) / earlier, std::exp(0.5 * 0.97), 0.002);
  }
  EXPECT_DOUBLE_EQ(schedule.next_share(1, 1, 1000), 0.03);
  schedule.rewarm_share = 0;
  EXPECT_DOUBLE_EQ(schedule.next_share(0.03, 0, 1000), 1);
}

TEST(ReplayWindow, BlendsATeacherIntoItsTargets) {
  const auto drawn = [](float share) {
    ReplayWindow window({.teacher_share = share});
    window.use_teacher(evaluators_from(evaluate_uniformly)());
    window.add("", play_games(2));
    TrainingBatch batch(lc0_encoder());
    Random random(1);
    window.sample(Training, 20, false, random, batch);
    return batch;
  };
  const TrainingBatch games = drawn(0), blend = drawn(0.75F);
  EXPECT_NE(games.policy, blend.policy);
  for (size_t i = 0; i < 20; ++i) {
    EXPECT_NEAR(blend.wdl[3 * i], 0.25 * games.wdl[3 * i] + 0.75 * 0.25, 1e-4);
    for (size_t move = 0; move < games.policy_of(i).size(); ++move) {
      const double expected =
          0.25 * games.policy_of(i)[move] + 0.75 / static_cast<double>(games.policy_of(i).size());
      EXPECT_NEAR(blend.policy_of(i)[move] / expected, 1, 0.3);  // a stored policy is rounded
    }
  }
}

}  // namespace
}  // namespace shahmat
