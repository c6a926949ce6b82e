#include "nn/builtin/builtin_network.h"
#include "nn/families/pieces/pieces_family.h"
#include "tests/nn/networks.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"
#include "training/ladder/lesson_plan.h"
#include "training/ladder/trial.h"
#include "training/run/run_settings.h"

namespace shahmat {
namespace {

using testing::HasSubstr;

Settings new_run(std::vector<std::string> texts, bool on_gpu = false) {
  return resolve_settings(std::nullopt, {.texts = std::move(texts)}, on_gpu);
}

// The networks that a run goes through if each wins, or if none does.
std::vector<std::string> networks_tried(const Settings& run, bool has_gpu, bool wins) {
  Standing now{RunConfig(run).shape, {.steps = 1, .positions = 1'000'000}, {}, 0, has_gpu};
  std::vector<Attempt> attempts;
  std::vector<std::string> tried;
  for (; now.progress.positions < 4e9; now.progress.positions += now.progress.positions / 8) {
    const auto plan = next_lesson(run, now, attempts);
    if (!plan) continue;
    const Architecture shape = RunConfig(plan->settings).shape;
    attempts.push_back({0, plan->rung, tried.emplace_back(describe(shape)), describe(now.shape),
                        LadderMatch{.positions = now.progress.positions, .won = wins}});
    if (wins) now.shape = shape;
  }
  return tried;
}

TEST(Ladder, GoesOnToDeepNetworksOnlyWithAGpu) {
  const std::vector on_a_gpu = networks_tried(new_run({}, true), true, true);
  EXPECT_EQ(RunConfig(new_run({}, true)).shape, RunConfig().shape);
  EXPECT_THAT(on_a_gpu, testing::ElementsAre(HasSubstr("pieces 4x64"), HasSubstr("pieces 8x128"),
                                             HasSubstr("pieces 16x128")));
  for (const auto& [begun_on_a_gpu, has_gpu] : {std::pair{true, false}, {false, true}}) {
    EXPECT_THAT(networks_tried(new_run({}, begun_on_a_gpu), has_gpu, true),
                testing::ElementsAre("sparse 256", "sparse 512"));
  }
}

TEST(Ladder, PassesOverARungThatLoses) {
  EXPECT_THAT(
      networks_tried(new_run({}, true), true, false),
      testing::AllOf(testing::Contains("sparse 512"), testing::Contains(HasSubstr("pieces 4x64"))));
}

TEST(Ladder, LeavesANetworkThatWasAskedFor) {
  for (const bool on_gpu : {false, true}) {
    for (const char* wish : {"network.width=64", "network.family=resnet"})
      EXPECT_THAT(networks_tried(new_run({wish}, on_gpu), on_gpu, true), testing::IsEmpty());
  }
  EXPECT_THAT(networks_tried(new_run({"network.width=256", "ladder.rungs=auto"}), false, true),
              testing::ElementsAre("sparse 512"));
}

TEST(Ladder, FitsALessonIntoTheBudget) {
  Standing now{RunConfig().shape, {.steps = 1, .positions = 100'000'000}, {.minutes = 100}, 0.5};
  const auto plan = [&] { return next_lesson(new_run({}), now, {}).value_or(LessonPlan()); };
  EXPECT_EQ(RunConfig(plan().settings).budget.minutes, 25);
  EXPECT_FALSE(plan().is_too_late);
  for (const double spent : {0.9, 1.0}) {
    now.budget_spent = spent;
    EXPECT_TRUE(plan().is_too_late) << spent;
  }
}

TEST(Ladder, KeepsWhatAUserHasSetOnEveryRung) {
  const Settings run = new_run({"learner.reuse=7", "selfplay.chess960_share=1", "rating.nodes=9"});
  const RunConfig deep(settings_on(Rung("pieces layers=2 learner.batch=64"), run));
  EXPECT_EQ(std::tuple(deep.learner.reuse, deep.worker.games.chess960_share, deep.rating.nodes),
            std::tuple(7, 1, 9));
  EXPECT_EQ(std::tuple(deep.trainer.muon, deep.shape["layers"], deep.learner.batch),
            std::tuple(true, 2, 64));
  for (const Rung& rung : rungs_of({.deep = true}, true))
    EXPECT_EQ(RunConfig(settings_on(rung, run)).learner.reuse, 7) << rung.text;
}

TEST(Ladder, NamesWhatIsWrongWithARung) {
  for (const auto& [rungs, cause] : {std::pair{"", "empty"},
                                     {"wide", "such as sparse, not 'wide'"},
                                     {"sparse width=256 at=1,000,000", "a comma"},
                                     {"sparse 256", "KEY=VALUE, not '256'"},
                                     {"sparse widht=256", "network.width"},
                                     {"sparse width=100", "multiple of 64"},
                                     {"sparse width=256 at=soon", "'soon'"},
                                     {"sparse width=256 run.seed=1", "whole run's"},
                                     {"sparse width=256, sparse width=256", "before it"}}) {
    const std::string setting = concat("ladder.rungs=", rungs);
    EXPECT_THAT(refusal([&] { check_rungs(new_run({setting})); }),
                testing::AllOf(HasSubstr("ladder.rungs"), HasSubstr(cause)));
  }
}

TEST(Ladder, WidensASparseNetworkWithoutChangingWhatItSays) {
  const Network narrow = lively_network(kUsualSparse);
  const auto wide = built_on(narrow, Architecture(sparse_family(), {{"width", 320}}));
  ASSERT_TRUE(wide);
  EXPECT_LT(Outputs::of(exact_evaluators(narrow)).error_of(exact_evaluators(wide.value_or(narrow))),
            1e-4);
  EXPECT_FALSE(built_on(narrow, narrow.shape));
}

// The correction says what its base does, so only the device's speed can decide.
TEST(Ladder, RefusesADeepNetworkThatItsDeviceMakesWeakerAtEqualTime) {
  const Network sparse = builtin_network();
  const Network deep =
      built_on(sparse, Architecture(pieces_family(), {{"width", 16}, {"layers", 1}}))
          .value_or(sparse);
  RunConfig config;
  config.ladder = {.games = 20, .nodes = 12};
  config.worker.batch = 8;
  const LadderMatch match =
      hold_trial(deep, sparse, config, 1, {.compute = {.precision = Precision::Fp16}})
          .value_or(LadderMatch{.won = true});
  EXPECT_FALSE(match.won);
  EXPECT_LT(4 * match.nodes, match.predecessor_nodes);
}

}  // namespace
}  // namespace shahmat
