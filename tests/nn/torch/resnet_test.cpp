// Lc0 is the referee of the LibTorch model, and that of every other evaluator.
#include "nn/encoding/lc0_planes.h"
#include "nn/models/torch_evaluator.h"
#include "tests/nn/networks.h"
#include "tests/nn/torch/scarce_memory.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"
#include "training/libtorch/libtorch_backend.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Resnet, GivesLc0sOutputsWithLc0sWeights) {
  REQUIRE_DATA("lc0");
  EXPECT_LT(Outputs::in_lc0("maia-1500").error_of(torch_evaluators(maia(), {})), 1e-4);
}

// Lc0 printed these, to within 0.004.
TEST(Attention, GivesLc0sOutputsWithLc0sWeights) {
  REQUIRE_DATA("lc0");
  for (const char* name : kOutsideAttentionNetworks)
    EXPECT_LT(Outputs::in_lc0(name).error_of(torch_evaluators(outside_network(name), {})), 5e-3)
        << name;
}

TEST(Devices, AreReadAsPeopleWriteThem) {
  EXPECT_THAT(parse_devices("auto", 0), ElementsAre(Device{}));
  EXPECT_THAT(parse_devices("auto", 2), ElementsAre(Device{0}, Device{1}));
  EXPECT_THAT(parse_devices("cuda", 2), ElementsAre(Device{0}));
  EXPECT_THAT(parse_devices("cuda:2,0", 3), ElementsAre(Device{2}, Device{0}));
  EXPECT_THAT(parse_devices("cuda:0, cuda:1", 2), ElementsAre(Device{0}, Device{1}));
  EXPECT_THAT(refusal([] { parse_devices("cuda:0,2", 2); }),
              HasSubstr("no device cuda:2: 2 GPUs are visible"));
  EXPECT_THAT(refusal([] { parse_devices("cuda:1,1", 2); }), HasSubstr("named twice"));
  for (const char* text : {"gpu", "0", "cuda:", "cuda:-1", "cuda:0,cpu"})
    EXPECT_THAT(refusal([&] { parse_devices(text, 2); }), HasSubstr("is not auto, cpu"));
}

class OnADevice : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (GetParam().gpu >= gpu_count()) GTEST_SKIP() << "no GPU";
    devices = choose_devices(GetParam().name());
  }

  // With no check, and so no fallback that could hide a fault.
  EvaluatorFactory placed(const Network& network, const DevicePath& path, size_t batch = 9) {
    queues = DeviceNetwork(network, devices, {{path}, batch}, notify).queues();
    return queue_evaluators(queues, 1);
  }

  Devices devices;
  BatchQueues queues;
  std::vector<std::string> notes;
  Notify notify = [this](const std::string& note) { notes.push_back(note); };
};

TEST_P(OnADevice, GivesLc0sOutputs) {
  REQUIRE_DATA("lc0");
  const Outputs expected = Outputs::in_lc0("maia-1500");
  EXPECT_LT(expected.error_of(placed(maia(), {Precision::Fp32}, 8)), 1e-4);
  EXPECT_LT(expected.error_of(placed(maia(), {Precision::Fp16}, 8)), 0.01);
  EXPECT_LT(expected.error_of(placed(maia(), {Precision::Bf16}, 8)), 0.08);
  for (const char* name : kOutsideAttentionNetworks) {
    const Network network = outside_network(name);
    const DevicePath path{.kernels = network.shape.family == &resnet_family()};
    EXPECT_LT(Outputs::in_lc0(name).error_of(placed(network, path, 8)), 0.01) << name;
  }
}

TEST_P(OnADevice, RetriesOnlyThePositionsThatOverflow) {
  // Only a half-move clock of 65 or more takes this channel past fp16's largest number.
  Network network = lively_network(kTinyResnet);
  network.tensor("stem.weight")[kClockPlane * 9 + 4] = 1e4F;
  network.tensor("value.conv.weight")[0] = 10;
  for (float& weight : network.tensor("value.hidden.weight")) weight *= 1e-5F;
  Outputs expected = Outputs::of(torch_evaluators(network, {}), 2);
  expected.games.assign(50, Game());
  for (const int row : {3, 4, 5, 10, 11, 20, 30, 40, 41, 49})
    expected.games[row] = game_of("fen 4k3/8/8/8/8/8/8/R3K3 w - - 99 80");
  expected.leaves.clear();
  const auto model = torch_evaluators(network, {})();
  for (const Game& game : expected.games) expected.leaves.push_back(evaluated(*model, game));
  for (const bool kernels : {true, false}) {
    EXPECT_LT(expected.error_of(placed(network, {.kernels = kernels}, 50)), 0.01);
    EXPECT_EQ(queues[0]->totals().retried, 10);
  }
}

TEST_P(OnADevice, TakesUpANetworkInEveryLaneOfEveryDevice) {
  NetworkHost host({{GetParam(), GetParam()}, Precision::Fp16}, 2, 1, notify);
  const EvaluatorFactory evaluators = host.load(lively_network(kTinyResnet, 1));
  const Network next = lively_network(kTinyResnet, 2);
  const Outputs expected = Outputs::of(torch_evaluators(next, {}), 60);
  EXPECT_GT(expected.error_of(evaluators), 0.05);
  host.load(next);
  EXPECT_LT(expected.error_of(evaluators), 0.01);
  const std::vector<DeviceReport> reports = host.reports();
  EXPECT_EQ(reports.at(0).totals.evaluations + reports.at(1).totals.evaluations, 120);
  EXPECT_GT(reports.at(1).totals.fill(), 0.5);
}

TEST_P(OnADevice, LowersTheBatchWhenMemoryRunsOut) {
  if (GetParam().is_gpu()) GTEST_SKIP() << "benchmarks/gpu-check tries this on a GPU";
  const Network network = lively_network(kTinyResnet);
  const Outputs expected = Outputs::of(torch_evaluators(network, {}));
  const auto checked = [&](const Network& given) {
    const DeviceOptions options = device_options({.precision = Precision::Fp32}, 128);
    queues = DeviceNetwork(given, devices, options, notify).queues();
    return queue_evaluators(queues, 1);
  };
  for (const auto complaint : {ScarceMemory::AsLibTorch, ScarceMemory::AsCudnn}) {
    const ScarceMemory memory(1500000, complaint);  // the planes of 52 positions
    EXPECT_LT(expected.error_of(checked(network)), 1e-4);
    EXPECT_THAT(std::exchange(notes, {}), ElementsAre(HasSubstr("128: lowering them to 32")));
    EXPECT_EQ(queues[0]->batch_size(), 32);
    queues.clear();
  }
}

TEST(Devices, GetABatchThatFitsTheirFreeMemory) {
  const Architecture large = resnet_of({256, 20, 32});
  const auto batch = [&](size_t gigabytes, Precision precision = Precision::Fp16) {
    return batch_that_fits(large, precision, kLanesPerDevice, 4096, gigabytes << 30);
  };
  EXPECT_EQ(batch(80), 4096);
  // One layer of 4,096 positions is 134 MB, and three lanes hold three layers each.
  EXPECT_LT(batch(1), 1024);
  EXPECT_GT(batch(1), 64);
  EXPECT_LT(batch(2, Precision::Fp32), batch(2));
  EXPECT_EQ(batch(0), 1);
}

INSTANTIATE_TEST_SUITE_P(Resnet, OnADevice, testing::Values(Device{}, Device{0}),
                         [](const auto& test) { return test.param.is_gpu() ? "gpu" : "cpu"; });

}  // namespace
}  // namespace shahmat
