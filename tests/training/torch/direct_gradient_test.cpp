#include "nn/probe/probe.h"
#include "tests/nn/networks.h"
#include "tests/nn/simd_targets.h"
#include "tests/support/support.h"
#include "training/step/torch_trainer.h"
#include "training/window/replay_window.h"

namespace shahmat {
namespace {

// Autograd and LibTorch's AdamW, on stock operators, are the referees.
TEST(DirectGradient, TakesTheStepsOfStockOperatorsOnEveryTarget) {
  ReplayWindow window({});
  window.add("", play_games(4));
  for (const auto& [width, positions] : {std::pair{192, 40}, {256, 1100}}) {
    const Architecture shape(*kUsualSparse.family, {{"width", width}});
    std::vector parts(2, TrainingBatch(*shape.encoder));
    Random random(1);
    window.sample(Training, positions, true, random, parts[0]);
    window.sample(Training, 9, true, random, parts[1]);
    std::fill_n(parts[0].wdl.begin(), 3, 0);
    std::ranges::copy(std::array{-1.0F, 3.0F, 200.0F}, parts[0].moves_left.begin());

    const TrainerState first = TrainerState::starting_from(lively_network(shape));
    const auto after_two_steps = [&](Operators operators, int threads) {
      use_torch_threads(threads);
      const auto trainer = make_trainer(
          first,
          {.weight_decay = 0.5, .clip_norm = 1, .moves_left_weight = 2, .operators = operators},
          {});
      trainer->begin_step(parts, 0.001);
      trainer->begin_step(std::span(parts).first(1), 0.002);
      return std::pair(trainer->state(), trainer->finish_steps().at(0).value_or(Losses()));
    };
    const auto stock = after_two_steps(Operators::Stock, 1);
    ASSERT_GT(stock.second.gradient_norm, 1);
    const auto change_in = [&](TensorValues values, size_t tensor) {
      std::ranges::transform(values[tensor], first.weights[tensor], values[tensor].begin(),
                             std::minus());
      return TensorValues{values[tensor]};
    };
    int threads = 3;
    for_each_target([&] {
      const auto [state, losses] = after_two_steps(Operators::ForTheCpu, threads = 4 - threads);
      for (const auto figure : {&Losses::policy, &Losses::value, &Losses::moves_left,
                                &Losses::value_spread, &Losses::gradient_norm}) {
        EXPECT_NEAR(losses.*figure, stock.second.*figure, 1e-3 * stock.second.*figure);
      }
      for (size_t i = 0; i < first.weights.size(); ++i) {
        SCOPED_TRACE(tensor_layout(shape)[i].name);
        for (const auto part : {&TrainerState::first_moments, &TrainerState::second_moments})
          EXPECT_LT(relative_error({(state.*part)[i]}, {(stock.first.*part)[i]}), 2e-3);
        for (const auto part : {&TrainerState::weights, &TrainerState::averaged})
          EXPECT_LT(relative_error(change_in(state.*part, i), change_in(stock.first.*part, i)),
                    0.01);
      }
    });
  }
  use_torch_threads(1);
}

}  // namespace
}  // namespace shahmat
