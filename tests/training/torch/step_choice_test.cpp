// On the CPU a captured step is run anew each time, on the padded batch that a graph would read.
#include "training/trainer/step_choice.h"

#include <thread>

#include "nn/probe/probe.h"
#include "tests/nn/networks.h"
#include "tests/support/support.h"
#include "tests/training/torch/wrapped_trainer.h"
#include "training/step/training_check.h"

namespace shahmat {
namespace {

constexpr size_t kStepSize = 12;

class CapturedFamily : public testing::TestWithParam<Architecture> {};

TEST_P(CapturedFamily, StepsAsTheEagerOneOnBatchesAndRatesThatItWasNotCapturedOn) {
  const Encoder& encoder = *GetParam().encoder;
  const TrainerState start = TrainerState::starting_from(probe_network(GetParam()));
  const TrainerOptions options{.operators = Operators::ForAGpu, .muon = true};
  const auto eager = make_trainer(start, options, {});
  const auto captured = make_trainer(start, options, {});
  captured->capture(probe_batch(encoder, kStepSize));
  captured->restore(start);
  // The last does not fit the graph.
  for (const auto& [size, seed] : {std::pair{kStepSize, 2}, {kStepSize, 3}, {kStepSize + 1, 4}}) {
    const TrainingBatch batch = probe_batch(encoder, size, seed);
    EXPECT_NEAR(captured->step(batch, 1e-4 * seed).value_or(Losses()).policy,
                eager->step(batch, 1e-4 * seed).value_or(Losses{.policy = 9}).policy, 1e-3);
  }
  EXPECT_LT(relative_error(captured->state().first_moments, eager->state().first_moments), 0.01);
  EXPECT_NEAR(relative_error(captured->state().weights, start.weights) /
                  relative_error(eager->state().weights, start.weights),
              1, 0.001);
}

INSTANTIATE_TEST_SUITE_P(Step, CapturedFamily,
                         testing::Values(kTinyResnet, sparse_of(64), kPiecesOnSparse));

enum class Graph : uint8_t { Faster, Slower, Throws, KeepsItsBatch, KeepsItsRate };

struct GraphTrainer final : WrappedTrainer {
  GraphTrainer(const TrainerState& state, Graph given) : WrappedTrainer(state, {}), kind(given) {}

  bool can_capture() const override { return true; }
  void capture(const TrainingBatch& example) override {
    if (kind == Graph::Throws) throw std::runtime_error("not permitted when capturing\ntrace");
    captured = example;
  }
  void drop_graph() override { captured.reset(); }

  void begin_step(std::span<const TrainingBatch> parts, double rate, size_t whole) override {
    if (captured.has_value() == (kind == Graph::Slower))
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (captured && kind == Graph::KeepsItsBatch) parts = {&*captured, 1};
    WrappedTrainer::begin_step(parts, captured && kind == Graph::KeepsItsRate ? 0 : rate, whole);
  }

  Graph kind;
  std::optional<TrainingBatch> captured;
};

TEST(StepChoice, TakesAGraphOnlyIfItIsRightAndFasterAndLeavesTheStateAsItWas) {
  use_torch_threads(1);
  const TrainerState start = TrainerState::starting_from(random_network(kTinyResnet, 1));
  for (const auto& [kind, said] : {std::pair{Graph::Faster, "cpu trains by a graph: a step takes"},
                                   {Graph::Slower, "cpu trains eagerly: a step takes"},
                                   {Graph::Throws, "when capturing. Training eagerly"},
                                   {Graph::KeepsItsBatch, "it differs from the eager one"},
                                   {Graph::KeepsItsRate, "it differs from the eager one"}}) {
    GraphTrainer trainer(start, kind);
    std::string notes;
    EXPECT_EQ(choose_step(trainer, kStepSize, {}, [&](const std::string& note) { notes += note; }),
              kind == Graph::Faster);
    EXPECT_THAT(notes, testing::HasSubstr(said));
    EXPECT_EQ(trainer.captured.has_value(), kind == Graph::Faster);
    const TrainerState after = trainer.state();
    EXPECT_TRUE(std::tie(after.weights, after.averaged, after.second_moments, after.updates) ==
                std::tie(start.weights, start.averaged, start.second_moments, start.updates));
  }
}

}  // namespace
}  // namespace shahmat
