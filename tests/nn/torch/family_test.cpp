// What every registered family must do, the toy of toy_family.cpp among them.
#include <ATen/ATen.h>
#include <c10/core/GradMode.h>
#include <torch/csrc/autograd/autograd.h>

#include "arena/match.h"
#include "base/host/writing.h"
#include "base/sealed/sealed.h"
#include "nn/file/network_file.h"
#include "nn/models/model.h"
#include "nn/models/torch_evaluator.h"
#include "records/file/shard.h"
#include "tests/nn/networks.h"
#include "tests/nn/simd_targets.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"
#include "training/learner/learner.h"
#include "training/learner/run_feed.h"
#include "training/libtorch/libtorch_backend.h"
#include "training/step/training_check.h"

namespace shahmat {
namespace {

class EveryShape : public testing::TestWithParam<Architecture> {
 protected:
  EveryShape() { use_torch_threads(1); }

  // The heads, then a loss that they all count in, then its gradients.
  Tensors outputs_and_gradients(const Model& model) const {
    for (const at::Tensor& tensor : model.learned_tensors()) tensor.set_requires_grad(true);
    Tensors all = heads_and_loss(model);
    for (const at::Tensor& gradient : torch::autograd::grad({all.back()}, model.learned_tensors()))
      all.push_back(gradient);
    return all;
  }

  Tensors heads_and_loss(const Model& model) const {
    Tensors all;
    at::Tensor loss = at::zeros({}, at::kDouble);
    for (const auto& [name, outputs] : model.forward(batch.inputs, Pass::Train)) {
      all.push_back(outputs);
      loss = loss + outputs.to(at::kDouble).sin().sum();
    }
    all.push_back(loss);
    return all;
  }

  const Family& family = *GetParam().family;
  Network network = lively_network(GetParam());
  TrainingBatch batch = probe_batch(*GetParam().encoder, 24);
};

TEST_P(EveryShape, ComesBackFromItsFile) {
  const Network read = decode_network(encode_network(network));
  EXPECT_EQ(read.shape, network.shape);
  EXPECT_TRUE(read.tensors == network.tensors);
}

TEST_P(EveryShape, HasTheGradientsOfFiniteDifferences) {
  const Model model(network, {});
  const Tensors all = outputs_and_gradients(model);
  const Tensors& weights = model.learned_tensors();
  const c10::NoGradGuard no_grad;
  for (size_t i = 0; i < weights.size(); ++i) {
    const at::Tensor& gradient = all[all.size() - weights.size() + i];
    const auto slope = gradient.norm().item<double>();
    ASSERT_GT(slope, 1e-4) << "tensor " << i << " does not learn";
    // Long enough to rise above rounding, and short enough to flip few ReLUs.
    const double step = std::min(0.02, 2e-3 / slope);
    const auto loss_after = [&](double steps) {
      weights[i].add_(gradient, steps * step / slope);
      return heads_and_loss(model).back().item<double>();
    };
    const double ahead = loss_after(1);
    EXPECT_NEAR((ahead - loss_after(-2)) / (2 * step * slope), 1, 0.1) << "tensor " << i;
    weights[i].add_(gradient, step / slope);
  }
}

TEST_P(EveryShape, HasTheOutputsAndGradientsOfStockOperatorsWithItsOwn) {
  const Tensors stock = outputs_and_gradients(Model(network, {}));
  for (const auto& [threads, operators] :
       {std::pair{1, Operators::ForTheCpu}, {3, Operators::ForTheCpu}, {1, Operators::ForAGpu}}) {
    use_torch_threads(threads);
    const Tensors own = outputs_and_gradients(Model(network, {}, operators));
    for (size_t i = 0; i < stock.size(); ++i)
      EXPECT_LT(
          (own[i] - stock[i]).abs().max().item<double>(),
          1e-4 *
              (1 + stock[i].masked_fill(stock[i].eq(kNoMoveLogit), 0).abs().max().item<double>()))
          << i;
  }
}

TEST_P(EveryShape, EvaluatesAsStockOperatorsDoWithThoseForTheCpu) {
  const Heads stock = Model(network, {}).forward(batch.inputs, Pass::Evaluate);
  for (const auto& [name, own] :
       Model(network, {}, Operators::ForTheCpu).forward(batch.inputs, Pass::Evaluate))
    EXPECT_TRUE(own.allclose(stock.at(name), 1e-4, 1e-3)) << name;
}

TEST_P(EveryShape, GivesInBatchesWhatItsModelGivesAloneByEveryCpuEvaluator) {
  const Outputs alone = Outputs::of(torch_evaluators(network, {}, 1), 11);
  EXPECT_GT(alone.error_of(torch_evaluators(lively_network(GetParam(), 2), {})), 0.02);
  EXPECT_LT(alone.error_of(torch_evaluators(network, {}, 4)), 1e-4);
  if (!family.cpu_evaluators) {
    EXPECT_THAT(refusal([&] { cpu_evaluators(network, Precision::Auto); }),
                testing::HasSubstr("needs LibTorch"));
    return;
  }
  for_each_target([&] {
    EXPECT_LT(alone.error_of(cpu_evaluators(network, Precision::Auto)), 5e-3);
    EXPECT_LT(alone.error_of(exact_evaluators(network)), 1e-4);
    if (GetParam().settings.contains("sparse_width") && GetParam()["sparse_width"] == 0) {
      EXPECT_LT(alone.error_of(cpu_evaluators(network, Precision::Fp32)), 1e-4);
    }
  });
}

TEST_P(EveryShape, GivesWhatItsModelGivesOnEveryPathOfTheLanes) {
  const Outputs expected = Outputs::of(torch_evaluators(network, {}));
  const Network other = lively_network(GetParam(), 2);
  for (int gpu = -1; gpu < std::min(gpu_count(), 1); ++gpu) {
    const Devices devices = choose_devices(Device{gpu}.name());
    EXPECT_LT(expected.error_of(torch_evaluators(network, devices[0])), 1e-4);
    for (const DevicePath& path : paths_from(Precision::Auto)) {
      // Only a GPU has graphs, and there not every model can be captured.
      if (path.graphs && (gpu < 0 || !family.gains_from_a_gpu)) continue;
      // With no check, and so no fallback that could hide a fault.
      DeviceNetwork placed(other, devices, {{path}, 9}, kIgnore);
      placed.swap_weights(network);
      EXPECT_LT(expected.error_of(queue_evaluators(placed.queues(), 1)),
                path.precision == Precision::Fp32 ? 1e-4 : 0.01)
          << path.name();
      EXPECT_EQ(placed.queues()[0]->totals().retried, 0);
    }
  }
}

TEST_P(EveryShape, PassesTheCheckAtTheStartOnItsFirstPath) {
  std::vector<std::string> notes;
  const DeviceNetwork placed(network, {Device{}}, device_options({.precision = Precision::Fp16}, 9),
                             [&](const std::string& note) { notes.push_back(note); });
  EXPECT_THAT(notes, testing::IsEmpty());
}

std::vector<Architecture> tried_shapes() {
  std::vector<Architecture> shapes = small_shapes();
  shapes.insert(shapes.end(),
                {sparse_of(192), kResnetShapes[1], kResnetShapes[2], kPiecesOnSparse});
  shapes.insert(shapes.end(), kAttentionShapes.begin(), kAttentionShapes.end());
  return shapes;
}

INSTANTIATE_TEST_SUITE_P(Families, EveryShape, testing::ValuesIn(tried_shapes()),
                         [](const auto& test) {
                           return concat(test.param.family->name, test.index);
                         });

class EveryFamily : public testing::TestWithParam<Architecture> {
 protected:
  // As a new process would: from the newest checkpoint, if there is one. Returns what it published.
  Network learn(const fs::path& root, uint64_t from, uint64_t to) const {
    Settings settings;
    settings.apply({.texts = {"run.seed=1", "learner.batch=16"}});
    set_shape(settings, GetParam(), "the test");
    const RunConfig config(settings);
    const RunDirectory run(root);
    write_atomically(shard_path(run.games() / "000001", 0),
                     encode_shard(play_games(6, {.simulations = 2, .max_plies = 40})));
    LearnerClaim claim(run, kIgnore);
    RunFeed feed(run);
    Learner learner(run, config, claim,
                    load_newest_checkpoint(run, kIgnore).value_or(first_checkpoint(first, 1)), feed,
                    {}, kIgnore);
    learner.start();
    EXPECT_EQ(learner.progress().steps, from);
    while (learner.progress().steps < to && learner.advance()) {
    }
    learner.save();
    return read_network(run.list_networks().at(0).path);
  }

  Network first = random_network(GetParam(), 1);
};

TEST_P(EveryFamily, TrainsAndResumesAsIfItHadNotStopped) {
  const Scratch straight, broken;
  const Network halfway = learn(broken.path(), 0, 4);
  const Network resumed = learn(broken.path(), 4, 8);
  EXPECT_EQ(resumed.steps, 8);
  EXPECT_EQ(resumed.shape, GetParam());
  EXPECT_NE(resumed.id(), halfway.id());
  EXPECT_EQ(resumed.id(), learn(straight.path(), 0, 8).id());
}

TEST_P(EveryFamily, PlaysAMatchBetweenTheCpuAndTheLanes) {
  std::vector<std::string> notes;
  NetworkHost on_lanes({.precision = Precision::Fp16}, 2, 1,
                       [&](const std::string& note) { notes.push_back(note); });
  const auto player = [](const EvaluatorFactory& evaluators) {
    return [=] { return make_search_player(evaluators, {.nodes = 2}); };
  };
  int games = 0;
  run_match(
      player(playing_evaluators(first, {}, 1, kIgnore)), player(on_lanes.load(first)), {.games = 2},
      [&](int, const PlayedPair& pair) { return (games += static_cast<int>(pair.size())) > 0; });
  EXPECT_EQ(games, 2);
  EXPECT_THAT(notes, testing::IsEmpty());
  ASSERT_EQ(on_lanes.reports().size(), GetParam().family->gains_from_a_gpu ? 1 : 0);
  for (const DeviceReport& report : on_lanes.reports()) EXPECT_GT(report.totals.evaluations, 10);
}

TEST_P(EveryFamily, TellsTheSearchTheSameByEveryEvaluator) {
  const Encoder& encoder = *GetParam().encoder;
  const SearchAdvice advice = GetParam().family->advice;
  const auto told = [](const EvaluatorFactory& evaluators) {
    const auto evaluator = evaluators();
    return std::tuple(evaluator->advice().adaptive, evaluator->advice().exploration_factor,
                      evaluator->history_length(), evaluator->clock_step(),
                      evaluator->advice().slow, evaluator->is_asynchronous());
  };
  const auto expected = [&](bool slow, bool asynchronous) {
    return std::tuple(advice.adaptive, advice.exploration_factor, encoder.history_length,
                      encoder.clock_step, slow, asynchronous);
  };
  const DeviceNetwork placed(first, {Device{}}, {{DevicePath()}}, kIgnore);
  EXPECT_EQ(told(evaluators_on_cpu(first, Precision::Auto)), expected(advice.slow, false));
  EXPECT_EQ(told(torch_evaluators(first, {})), expected(true, false));
  EXPECT_EQ(told(queue_evaluators(placed.queues(), 1)), expected(true, true));
}

INSTANTIATE_TEST_SUITE_P(Families, EveryFamily, testing::ValuesIn(small_shapes()),
                         [](const auto& test) { return test.param.family->name; });

TEST(ToyFamily, OpensAStoredFileWhoseSettingsAreInTheList) {
  const std::string stored = read_file(source_path("tests/fixtures/format-1/toy.net"), 1 << 20);
  const Network network = decode_network(stored);
  EXPECT_EQ(describe(network.shape), "toy 1");
  EXPECT_TRUE(encode_network(network) == stored);

  std::string later = unseal("network", 1, stored);
  later[later.rfind("units")] = 'x';
  EXPECT_THROW(decode_network(seal("network", 1, later)), NewerFormatError);
}

}  // namespace
}  // namespace shahmat
