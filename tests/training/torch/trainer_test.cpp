#include "tests/nn/networks.h"
#include "tests/support/support.h"
#include "training/step/torch_trainer.h"
#include "training/window/replay_window.h"

namespace shahmat {
namespace {

class EachFamily : public testing::TestWithParam<Architecture> {
 protected:
  void SetUp() override {
    use_torch_threads(1);
    ReplayWindow window({});
    window.add("", play_games(4));
    Random random(1);
    window.sample(Training, 32, true, random, batch);
  }

  static auto trainer_from(const TrainerState& state, const TrainerOptions& options = {}) {
    return make_trainer(state, options, {});
  }

  TrainingBatch batch{*GetParam().encoder};
  TrainerState first = TrainerState::starting_from(random_network(GetParam(), 1));
};

TEST_P(EachFamily, LearnsAllThreeHeads) {
  const auto trainer = trainer_from(first, {.value_weight = 1, .moves_left_weight = 1});
  const Losses before = trainer->validate(batch);
  for (int step = 0; step < 100; ++step) ASSERT_TRUE(trainer->step(batch, 0.005));
  const Losses after = trainer->validate(batch);
  EXPECT_LT(after.policy, before.policy / 4);
  EXPECT_LT(after.value, before.value / 4);
  EXPECT_LT(after.moves_left, before.moves_left / 4);
}

TEST_P(EachFamily, SkipsAStepThatIsNotFiniteAndChangesNothing) {
  batch.wdl[4] = NAN;
  for (const bool muon : {false, true}) {
    const auto trainer = trainer_from(first, {.muon = muon});
    EXPECT_FALSE(trainer->step(batch, 0.01));
    const TrainerState after = trainer->state();
    EXPECT_TRUE(std::tie(after.weights, after.averaged, after.first_moments, after.updates) ==
                std::tie(first.weights, first.averaged, first.first_moments, first.updates));
  }
}

TEST_P(EachFamily, GoesOnAfterASkippedStepAsIfThereHadBeenNone) {
  TrainingBatch spoilt = batch;
  spoilt.wdl[4] = NAN;
  for (const bool muon : {false, true}) {
    const auto skipping = trainer_from(first, {.muon = muon});
    const auto plain = trainer_from(first, {.muon = muon});
    EXPECT_FALSE(skipping->step(spoilt, 0.01));
    EXPECT_TRUE(skipping->step(batch, 0.01));
    EXPECT_TRUE(plain->step(batch, 0.01));
    EXPECT_TRUE(skipping->state().weights == plain->state().weights);
  }
}

TEST_P(EachFamily, ClipsTheGradient) {
  const auto trainer = trainer_from(first, {.clip_norm = 0.01});
  EXPECT_GT(trainer->step(batch, 0.01).value_or(Losses()).gradient_norm, 0.1);
  // After one step, AdamW's first moment is a tenth of the gradient.
  double squares = 0;
  for (const auto& tensor : trainer->state().first_moments) {
    for (const double value : tensor) squares += value * value;
  }
  EXPECT_NEAR(std::sqrt(squares), 0.001, 1e-6);
}

TEST_P(EachFamily, GoesOnExactlyFromItsState) {
  const auto straight = trainer_from(first);
  for (int step = 0; step < 3; ++step) straight->step(batch, 0.01);
  const auto resumed = trainer_from(straight->state());
  for (Trainer* trainer : {straight.get(), resumed.get()}) trainer->step(batch, 0.01);
  EXPECT_TRUE(straight->state().weights == resumed->state().weights);
  EXPECT_EQ(straight->averaged_network().id(), resumed->averaged_network().id());
  EXPECT_TRUE(straight->state().weights != straight->state().averaged);
}

TEST_P(EachFamily, AccumulatesTheMeanGradientOfItsParts) {
  ReplayWindow window({});
  window.add("", play_games(2, {.simulations = 4}, 2));
  std::vector parts{batch, batch};
  Random random(2);
  window.sample(Training, 96, true, random, parts[1]);
  // Weights that start at zero would hide the first layer, and batch norm must not be calibrated.
  TrainerState state = TrainerState::starting_from(lively_network(first.shape));
  state.updates = 1;
  const auto moments = [&](std::span<const TrainingBatch> taken) {
    const auto trainer = trainer_from(state, {.clip_norm = 1e9});
    trainer->begin_step(taken, 0);
    return trainer->state().first_moments[0];
  };
  std::vector<float> expected = moments({parts.data(), 1});
  std::ranges::transform(expected, moments({&parts[1], 1}), expected.begin(),
                         [](float a, float b) { return (a + 3 * b) / 4; });
  EXPECT_GT(std::ranges::max(expected), 1e-4);
  EXPECT_THAT(moments(parts), testing::Pointwise(testing::FloatNear(1e-6F), expected));
}

TEST_P(EachFamily, TellsWhichOfTheStepsBegunWasSkipped) {
  const auto trainer = trainer_from(first, {.precision = Precision::Fp16});
  TrainingBatch spoiled = batch;
  spoiled.wdl[0] = NAN;
  for (const TrainingBatch* taken : {&batch, &spoiled, &batch})
    trainer->begin_step({taken, 1}, 0.001);
  const auto steps = trainer->finish_steps();
  EXPECT_TRUE(steps.at(0) && !steps.at(1) && steps.at(2));
  EXPECT_EQ(trainer->state().updates, 2);
}

TEST_P(EachFamily, BeginsFromAnotherNetworkWithoutChangingWhatItSays) {
  const auto trainer = trainer_from(TrainerState::starting_from(lively_network(GetParam())));
  const Losses before = trainer->validate(batch);
  const Losses in_training = trainer->step(batch, 0).value_or(Losses());
  EXPECT_NEAR(in_training.policy, before.policy, 1e-3);
  EXPECT_NEAR(in_training.value, before.value, 1e-3);
}

TEST_P(EachFamily, IsNotChangedByARehearsal) {
  const auto rehearsed = trainer_from(first, {.precision = Precision::Fp16});
  const auto plain = trainer_from(first, {.precision = Precision::Fp16});
  rehearsed->rehearse(batch);
  for (Trainer* trainer : {rehearsed.get(), plain.get()}) ASSERT_TRUE(trainer->step(batch, 0.01));
  EXPECT_TRUE(rehearsed->state().weights == plain->state().weights);
}

TEST_P(EachFamily, LearnsInTheWayOfAGpu) {
  const auto trainer = trainer_from(
      first, {.value_weight = 1, .precision = Precision::Fp16, .operators = Operators::ForAGpu});
  const Losses before = trainer->validate(batch);
  for (int step = 0; step < 40; ++step) ASSERT_TRUE(trainer->step(batch, 0.005));
  EXPECT_LT(trainer->validate(batch).policy, before.policy / 2);
}

TEST_P(EachFamily, StepsOnAGpuAsOnTheCpu) {
  if (gpu_count() == 0) GTEST_SKIP() << "no GPU";
  const auto cpu = trainer_from(first);
  const auto gpu = make_trainer(first, {}, {0});
  for (Trainer* trainer : {cpu.get(), gpu.get()}) trainer->step(batch, 0.001);
  EXPECT_NEAR(gpu->validate(batch).value, cpu->validate(batch).value, 0.01);
}

INSTANTIATE_TEST_SUITE_P(Trainer, EachFamily, testing::ValuesIn(small_shapes()),
                         [](const auto& test) { return test.param.family->name; });

}  // namespace
}  // namespace shahmat
