// The fused kernels, in the emulator. LibTorch's model in fp32 is the referee, and for Maia, Lc0.
#include <iostream>
#include <thread>

#include "nn/batching/lane.h"
#include "nn/cuda/device_lane.h"
#include "nn/host/network_host.h"
#include "nn/models/torch_evaluator.h"
#include "nn/probe/lane_trial.h"
#include "nn/probe/probe.h"
#include "tests/nn/networks.h"
#include "tests/nn/warp/emulated_gpu.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"
#include "training/config/run_config.h"
#include "training/run/run_settings.h"

namespace shahmat {
namespace {

using testing::HasSubstr;
using testing::Key;

constexpr DevicePath kFused{.fused = true};

class Fused : public testing::Test {
 protected:
  // A lane with one bucket, and no check or retry that could hide a fault.
  static DeviceLane lane_for(const Network& network, size_t batch) {
    const auto weights = std::make_shared<NewestWeights>();
    weights->store(uploader_for(network, kFused)({}));
    return {{}, *network.shape.encoder, weights, kFused, {batch}};
  }

  // The main loops must be free of bank conflicts.
  static void expect_right(const Network& network, const std::vector<Leaf>& expected, size_t batch,
                           std::initializer_list<size_t> fills, double bar) {
    DeviceLane lane = lane_for(network, batch);
    size_t first = 0;
    for (const size_t rows : fills) {
      EXPECT_LT(try_lane(lane, expected, std::exchange(first, first + rows), rows).error, bar)
          << rows << " of " << batch;
    }
    const warp::Counts counts = warp::EmulatedGpu::take_counts();
    EXPECT_GT(counts.shared_accesses, 0);
    EXPECT_THAT(counts.bank_conflicts,
                testing::Each(Key(testing::AnyOf("heads.h", "own_position.h"))));
  }

  static void expect_right(const Network& network, size_t batch,
                           std::initializer_list<size_t> fills) {
    const Outputs expected = Outputs::of(torch_evaluators(network, {}));
    expect_right(network, expected.leaves, batch, fills, rounding_bar(Precision::Fp16));
  }

  warp::EmulatedGpu gpu;
};

TEST_F(Fused, MaiaGivesLc0sOutputsInFullPartialAndSingleBatches) {
  REQUIRE_DATA("lc0");
  const Outputs expected = Outputs::in_lc0("maia-1500");
  expect_right(maia(), expected.leaves, 8, {8, 3}, rounding_bar(Precision::Fp16));
  expect_right(maia(), expected.leaves, 1, {1}, rounding_bar(Precision::Fp16));
}

TEST_F(Fused, TheDefaultNetworkGivesItsModelsOutputsInFullPartialAndSingleBatches) {
  for (const char* preset : {kDeepPreset, "warm"}) {
    const Network network = probe_network(RunConfig(Settings::of_preset(preset)).shape);
    expect_right(network, 8, {8, 5});
    expect_right(network, 1, {1});
  }
}

class FusedShape : public Fused, public testing::WithParamInterface<Architecture> {};

TEST_P(FusedShape, GivesItsModelsOutputs) { expect_right(probe_network(GetParam()), 3, {3}); }

Architecture pieces_of(int width, int move_units, int sparse_width) {
  return Architecture(pieces_family(), {{"width", width},
                                        {"layers", 1},
                                        {"move_units", move_units},
                                        {"sparse_width", sparse_width}});
}

// Both widths of each kernel, padded and not; several passes of the heads; and two wide towers.
INSTANTIATE_TEST_SUITE_P(
    Fused, FusedShape,
    testing::Values(kResnetShapes[0], kResnetShapes[1], kResnetShapes[2], kAttentionShapes[0],
                    resnet_of({128, 1, 32, 0, 8, 130}), resnet_of({16, 1, 4, 1, 8, 70, 0, 50}),
                    resnet_of({136, 2, 20, 1, 8}), resnet_of({192, 1, 0, 0, 8}), kPiecesOnSparse,
                    pieces_of(16, 16, 0), pieces_of(80, 48, 192), pieces_of(128, 64, 0)));

TEST_F(Fused, RetriesInFp32WithTheNewestWeights) {
  for (const Architecture& shape : {kTinyResnet, pieces_of(16, 16, 0)}) {
    const bool is_resnet = shape.family == &resnet_family();
    Network huge = probe_network(shape, 2);
    for (float& value : huge.tensor(is_resnet ? "value.conv.gamma" : "pooled")) value *= 1e6F;
    for (float& value : huge.tensor(is_resnet ? "value.hidden.weight" : "head.hidden"))
      value /= 1e6F;
    DeviceNetwork placed(probe_network(shape), {Device{}}, {{kFused}, 3}, kIgnore);
    ASSERT_TRUE(placed.verdicts()[0].path.fused);
    placed.swap_weights(huge);
    EXPECT_LT(
        Outputs::of(torch_evaluators(huge, {}), 3).error_of(queue_evaluators(placed.queues(), 1)),
        1e-3);
    EXPECT_EQ(placed.queues()[0]->totals().retried, 3);
  }
}

// Slower than any other, or wrong.
struct SpoiltLane final : Lane {
  SpoiltLane(std::unique_ptr<Lane> given, bool lying) : inner(std::move(given)), lies(lying) {}

  BatchBuffers buffers() override { return inner->buffers(); }
  size_t run(size_t positions) override {
    inner->run(positions);
    if (lies) buffers().priors[0] += 0.1F;
    if (!lies) std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return 0;
  }

  std::unique_ptr<Lane> inner;
  bool lies;
};

TEST_F(Fused, IsChosenOnlyIfItIsFasterAndRight) {
  std::string notes;
  const auto is_chosen = [&](bool is_faster, bool lies, bool has_graphs = true) {
    const auto wrap = [=](const DevicePath& path, std::unique_ptr<Lane> lane) {
      if (path.fused && path.graphs && !has_graphs) throw Error("no capture");
      if (path.precision == Precision::Fp16 && path.fused != is_faster)
        lane = std::make_unique<SpoiltLane>(std::move(lane), false);
      if (path.fused && lies) lane = std::make_unique<SpoiltLane>(std::move(lane), true);
      return lane;
    };
    const auto reference = [](const Network& network) { return torch_evaluators(network, {}); };
    notes.clear();
    const DeviceNetwork placed(probe_network(pieces_of(16, 16, 0)), {Device{}},
                               {paths_from(Precision::Fp16), 1, reference, 1, wrap},
                               [&](const std::string& note) { notes += note; });
    return placed.verdicts()[0].path.fused;
  };
  EXPECT_TRUE(is_chosen(true, false));
  EXPECT_THAT(notes,
              HasSubstr("cpu evaluates in fp16 with graphs and fused kernels: a lane makes"));
  EXPECT_FALSE(is_chosen(false, false));
  EXPECT_THAT(notes, HasSubstr("cpu evaluates in fp16 with graphs and our kernels: a lane"));
  EXPECT_FALSE(is_chosen(false, false, false));
  EXPECT_THAT(notes, HasSubstr("fused kernels: no capture. Trying eager fp16 with fused kernels"));
  EXPECT_FALSE(is_chosen(true, true));
  EXPECT_THAT(notes, HasSubstr("failed its check in fp16 with graphs and fused kernels: its out"));
}

// What docs/kernels.md says of the kernels.
TEST_F(Fused, Counts) {
  constexpr size_t kPositions = 4;
  const ProbePositions positions(16);
  for (const Architecture& shape : {RunConfig(Settings::of_preset("warm")).shape,
                                    resnet_of({64, 6, 8}), resnet_of({128, 10, 32})}) {
    DeviceLane lane = lane_for(probe_network(shape), kPositions);
    lane.run(fill_lane(lane, positions.leaves(), 4, kPositions));
    const warp::Counts counts = warp::EmulatedGpu::take_counts();
    const uint64_t all = counts.products + counts.shuffles + counts.barriers +
                         counts.shared_accesses + counts.global_accesses;
    std::cout << describe(shape) << ", a position: " << counts.products / kPositions
              << " products, which are " << 100 * counts.products / all << "% of the instructions; "
              << counts.shared_bytes / kPositions / 1000 << " KB of shared memory, and "
              << counts.global_bytes / kPositions / 1000 << " KB of global\n";
    EXPECT_GT(counts.products, shape.family == &resnet_family() ? all * 3 / 4 : all / 4);
  }
}

}  // namespace
}  // namespace shahmat
