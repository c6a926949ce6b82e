#include "base/threads.h"
#include "nn/models/model.h"
#include "nn/probe/probe.h"
#include "tests/nn/networks.h"
#include "tests/support/support.h"
#include "training/parallel/torch/all_reduces.h"
#include "training/step/torch_trainer.h"
#include "training/window/batch_supply.h"

namespace shahmat {
namespace {

constexpr size_t kBatch = 32;

// Counts the sums, and passes them on.
struct Counted final : AllReduce {
  explicit Counted(AllReduce& real) : inner(real) {}
  int rank() const override { return inner.rank(); }
  void begin_sum(const at::Tensor& tensor) override {
    ++sums;
    inner.begin_sum(tensor);
  }
  void finish() override { inner.finish(); }

  AllReduce& inner;
  int sums = 0;
};

class TwoRanks : public testing::TestWithParam<Architecture> {
 protected:
  TwoRanks() { window.add("", play_games(4)); }

  void on_each_rank(const std::function<void(AllReduce&)>& work) const {
    std::atomic<bool> failed = false;
    run_in_parallel(2, failed, [&](int rank) {
      use_torch_threads(1);
      const Ranks ranks({.rank = rank, .size = 2, .meeting_directory = scratch / "meeting"}, {},
                        all_reduce_on, 600);
      work(all_reduce_of(ranks));
    });
  }

  BatchSupply half_for(int rank) const {
    return {window,
            {.encoder = GetParam().encoder,
             .size = kBatch / 2,
             .augment = true,
             .first = rank * kBatch / 2},
            1};
  }

  Scratch scratch;
  ReplayWindow window{{}};
  TrainerState first = TrainerState::starting_from(random_network(GetParam(), 1));
  TrainerOptions options{.bucket_floats = 500};
};

TEST_P(TwoRanks, GiveTheWeightsOfOneWithTwiceTheBatchAndStayIdentical) {
  constexpr int kSteps = 5;
  const bool has_statistics =
      std::ranges::count(tensor_layout(GetParam()), TensorSpec::Statistic, &TensorSpec::role) > 0;
  const bool is_direct = model_of(*GetParam().family).cpu_gradient != nullptr;
  std::array<TrainerState, 2> states;
  on_each_rank([&](AllReduce& ranks) {
    Counted counted(ranks);
    const auto trainer = make_trainer(first, options, {}, &counted);
    BatchSupply batches = half_for(ranks.rank());
    for (int step = 0; step < kSteps; ++step) trainer->begin_step(batches.take(1), 0.001, kBatch);
    // Those of the figures, the statistics, and more than one bucket, if autograd is at work.
    EXPECT_GT(counted.sums, (has_statistics ? 3 : is_direct ? 1 : 2) * kSteps);
    states[ranks.rank()] = trainer->state();
  });
  EXPECT_TRUE(states[0].weights == states[1].weights && states[0].averaged == states[1].averaged);

  use_torch_threads(1);
  const auto alone = make_trainer(first, options, {});
  // Batch norm sees a part at a time, as it sees a rank's share.
  BatchSupply batches(window, {GetParam().encoder, kBatch, has_statistics ? 2U : 1U, true}, 1);
  for (int step = 0; step < kSteps; ++step) alone->begin_step(batches.take(1), 0.001);
  const TrainerState expected = alone->state();
  size_t compared = 0;
  for (size_t tensor = 0; tensor < expected.weights.size(); ++tensor) {
    for (size_t i = 0; i < expected.weights[tensor].size(); ++i) {
      ASSERT_NEAR(states[0].first_moments[tensor][i], expected.first_moments[tensor][i], 1e-4);
      // Where the gradient is nothing but rounding, AdamW makes whole steps of that.
      if (expected.second_moments[tensor][i] < 1e-10) continue;
      ASSERT_NEAR(states[0].weights[tensor][i], expected.weights[tensor][i], 1e-4);
      ++compared;
    }
  }
  EXPECT_GT(compared, 1000);
}

TEST_P(TwoRanks, BothSkipAStepThatIsNotFiniteOnOne) {
  on_each_rank([&](AllReduce& ranks) {
    const auto trainer = make_trainer(first, options, {}, &ranks);
    BatchSupply::Parts parts = half_for(ranks.rank()).take(1);
    if (ranks.rank() == 1) parts[0].wdl[0] = NAN;
    trainer->begin_step(parts, 0.01, kBatch);
    EXPECT_FALSE(trainer->finish_steps().at(0));
    EXPECT_TRUE(trainer->state().weights == first.weights);
  });
}

TEST_P(TwoRanks, AreGivenTheStateOfTheFirst) {
  first.updates = 123456789;
  on_each_rank([&](AllReduce& ranks) {
    const TrainerState other = TrainerState::starting_from(random_network(GetParam(), 2));
    const auto trainer = make_trainer(ranks.rank() == 0 ? first : other, options, {}, &ranks);
    EXPECT_EQ(trainer->align(), 1);
    EXPECT_EQ(trainer->align(), 0);
    EXPECT_TRUE(trainer->state().weights == first.weights);
    EXPECT_EQ(trainer->state().updates, first.updates);
  });
}

TEST_P(TwoRanks, SumGradientsOfOneScaleThoughOneHasFallenBackToFp32) {
  std::array<TensorValues, 2> gradients;
  options.clip_norm = 1e9;
  for (const bool mixed : {false, true}) {
    on_each_rank([&](AllReduce& ranks) {
      TrainerOptions own = options;
      if (mixed && ranks.rank() == 1) own.precision = Precision::Fp16;
      const auto trainer = make_trainer(first, own, {}, &ranks);
      trainer->align();
      trainer->begin_step(half_for(ranks.rank()).take(1), 0, kBatch);
      if (ranks.rank() == 0) gradients[mixed ? 1 : 0] = trainer->state().first_moments;
    });
  }
  EXPECT_LT(relative_error(gradients[1], gradients[0]), 0.1);
}

INSTANTIATE_TEST_SUITE_P(Families, TwoRanks, testing::ValuesIn(small_shapes()),
                         [](const auto& test) { return test.param.family->name; });

}  // namespace
}  // namespace shahmat
