// Each fast path of a device is made to fail or lie.
#include "nn/cuda/device_path.h"
#include "nn/encoding/lc0_planes.h"
#include "nn/file/network_file.h"
#include "nn/probe/probe.h"
#include "records/file/shard.h"
#include "tests/nn/networks.h"
#include "tests/support/outputs.h"
#include "tests/support/support.h"
#include "tests/training/torch/wrapped_trainer.h"
#include "training/roles/training_loop.h"
#include "training/step/training_check.h"

namespace shahmat {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

enum class Fault : uint8_t {
  Throws,
  Idles,
  GivesNaN,
  SwapsRows,
  LosesThePast,
  LosesTheClock,
  LiesWhenFull
};

class FaultyLane final : public Lane {
 public:
  FaultyLane(std::unique_ptr<Lane> lane, Fault fault) : lane_(std::move(lane)), fault_(fault) {}

  BatchBuffers buffers() override { return lane_->buffers(); }

  size_t run(size_t positions) override {
    const BatchBuffers own = buffers();
    if (fault_ == Fault::Throws) throw std::runtime_error("no kernel image\nand a long trace");
    if (fault_ == Fault::Idles) return 0;
    const std::span planes(reinterpret_cast<PackedPlanes*>(own.position(0)), own.rows());
    for (PackedPlanes& row : planes) {
      if (fault_ == Fault::LosesTheClock) row.halfmove_clock = 0;
      if (fault_ == Fault::LosesThePast)
        std::fill_n(&row.planes[kHistoryPlanes - kPlanesPerSlot], kPlanesPerSlot, 0);
    }
    if (fault_ == Fault::SwapsRows && positions > 2) std::swap(planes[1], planes[2]);
    lane_->run(positions);
    if (fault_ == Fault::GivesNaN) own.values[0] = NAN;
    if (fault_ == Fault::LiesWhenFull && positions == planes.size())
      own.priors[own.move_starts[positions] - 1] += 0.1F;
    return 0;
  }

 private:
  std::unique_ptr<Lane> lane_;
  Fault fault_;
};

using Paths = std::function<bool(const DevicePath&)>;

Compute with_fault(Fault fault, const Paths& is_faulty) {
  return {.precision = Precision::Fp16,
          .wrap_lane = [=](const DevicePath& path, std::unique_ptr<Lane> lane) {
            if (is_faulty(path)) lane = std::make_unique<FaultyLane>(std::move(lane), fault);
            return lane;
          }};
}

class Fallback : public testing::Test {
 protected:
  // The path that is taken, whose outputs must be right.
  std::string path_for(const Network& network, const Compute& compute) {
    notes.clear();
    NetworkHost host(compute, 12, 1, notify);
    const Outputs expected = Outputs::of(cpu_evaluators(network, Precision::Fp32), 6);
    EXPECT_LT(expected.error_of(host.load(network)), 0.01);
    return host.reports().at(0).path;
  }

  std::mutex mutex;
  std::vector<std::string> notes;
  Notify notify = [this](const std::string& note) {
    const std::scoped_lock lock(mutex);
    notes.push_back(note);
  };
};

class EachFault : public Fallback, public testing::WithParamInterface<Fault> {};

// The network is untrained, as at a run's start, and would itself show few of the faults.
TEST_P(EachFault, CostsOnlyWhatHasItAndIsNamed) {
  const Network network = random_network(kTinyResnet, 1);
  const std::vector<std::pair<Paths, std::string>> cases{
      {[](const DevicePath& path) { return path.graphs; }, "eager fp16 with our kernels"},
      {[](const DevicePath& path) { return path.kernels; }, "fp16 with graphs and stock operators"},
      {[](const DevicePath& path) { return path.precision == Precision::Fp16; },
       "fp32 with graphs and our kernels"},
      {[](const DevicePath& path) { return path != DevicePath{Precision::Fp32, false, false}; },
       "eager fp32 with stock operators"}};
  for (const auto& [is_faulty, expected] : cases) {
    EXPECT_EQ(path_for(network, with_fault(GetParam(), is_faulty)), expected);
    ASSERT_FALSE(notes.empty());
    EXPECT_THAT(notes[0], HasSubstr("cpu failed its check in fp16 with graphs and our kernels: "));
    EXPECT_THAT(notes.back(), testing::EndsWith("Trying " + expected));
    EXPECT_THAT(notes, Each(testing::Not(HasSubstr("\n"))));
  }
}

INSTANTIATE_TEST_SUITE_P(Fallback, EachFault,
                         testing::Values(Fault::Throws, Fault::Idles, Fault::GivesNaN,
                                         Fault::SwapsRows, Fault::LosesThePast,
                                         Fault::LosesTheClock, Fault::LiesWhenFull));

TEST_F(Fallback, IsNotTakenByASoundDevice) {
  for (const Architecture& shape : kResnetShapes) {
    EXPECT_EQ(path_for(lively_network(shape), {.precision = Precision::Fp16}), DevicePath().name());
    EXPECT_TRUE(notes.empty());
  }
}

TEST_F(Fallback, EndsInAnErrorIfNoPathIsRight) {
  const Compute broken = with_fault(Fault::SwapsRows, [](const DevicePath&) { return true; });
  EXPECT_THAT(
      [&] { path_for(random_network(kTinyResnet, 1), broken); },
      testing::ThrowsMessage<Error>(AllOf(HasSubstr("eager fp32"), HasSubstr("--device cpu"))));
}

TEST_F(Fallback, TakesFp32ForANetworkThatFp16CannotHold) {
  Network overflowing = probe_network(kTinyResnet);
  for (float& gamma : overflowing.tensor("value.conv.gamma")) gamma *= 1e6F;
  for (float& weight : overflowing.tensor("value.hidden.weight")) weight *= 1e-6F;
  EXPECT_THAT(path_for(overflowing, {.precision = Precision::Fp16}), testing::StartsWith("fp32"));
  EXPECT_THAT(notes, Contains(HasSubstr("it overflows on 100% of the positions")));

  // The same logit more for every move changes nothing, but fp16 rounds the differences away.
  Network blurred = probe_network(kTinyResnet);
  for (float& bias : blurred.tensor("policy.out.bias")) bias = 4000 + 40 * bias;
  EXPECT_THAT(path_for(blurred, {.precision = Precision::Fp16}), testing::StartsWith("fp32"));
  EXPECT_THAT(notes, Contains(HasSubstr("differ from the CPU's")));
}

// It learns from the wrong targets, or throws.
struct FaultyTrainer final : WrappedTrainer {
  FaultyTrainer(const TrainerState& state, const TrainerOptions& options, bool throwing)
      : WrappedTrainer(state, options), throws(throwing) {}

  void begin_step(std::span<const TrainingBatch> parts, double rate, size_t whole) override {
    if (throws) throw std::runtime_error("no kernel image");
    std::vector<TrainingBatch> spoilt(parts.begin(), parts.end());
    std::ranges::reverse(spoilt[0].wdl);
    WrappedTrainer::begin_step(spoilt, rate, whole);
  }

  bool throws;
};

TrainerMaker faulty_unless_plain(bool throws) {
  return [=](const TrainerState& state, const TrainerOptions& options,
             AllReduce*) -> std::unique_ptr<Trainer> {
    if (training_path_name(*state.shape.family, options) == "fp32")
      return trainers_on({})(state, options, nullptr);
    return std::make_unique<FaultyTrainer>(state, options, throws);
  };
}

TEST_F(Fallback, OfTrainingIsTakenOnlyIfTheFastPathFailsOrLies) {
  const TrainerOptions fast{.precision = Precision::Fp16, .operators = Operators::ForAGpu};
  for (const Architecture& shape : {kTinyResnet, sparse_of(64)}) {
    const auto path = [&](const TrainerMaker& make) {
      notes.clear();
      return training_path_name(*shape.family,
                                check_training(shape, fast, {}, make, notify).options);
    };
    EXPECT_NE(path(trainers_on({})), "fp32");
    EXPECT_TRUE(notes.empty());
    EXPECT_EQ(path(faulty_unless_plain(true)), "fp32");
    EXPECT_THAT(notes, ElementsAre(HasSubstr("no kernel image. Trying fp32")));
    EXPECT_EQ(path(faulty_unless_plain(false)), "fp32");
    EXPECT_THAT(notes, ElementsAre(HasSubstr("its gradient differs")));
  }
}

TEST_F(Fallback, LetsARunPlayLearnAndRate) {
  Settings settings;
  settings.apply(
      {.texts = {"run.seed=1", "selfplay.batch=8", "selfplay.max_plies=12", "search.simulations=2",
                 "learner.batch=32", "learner.precision=fp16", "learner.publish_steps=2",
                 "rating.nodes=1", "rating.games=6", "rating.time_share=0.5"}});
  set_shape(settings, kTinyResnet, "the test");
  const RunConfig config(settings);
  const Scratch scratch;
  const RunDirectory run(scratch.path());
  LearnerClaim claim(run, notify);
  RunFeed feed(run);
  std::stop_source stop;
  Learner learner(run, config, claim, first_checkpoint(random_network(kTinyResnet, 1), 1), feed,
                  {.writes_beside = true, .make_trainer = faulty_unless_plain(true)}, notify,
                  stop.get_token());
  learner.start();
  // Were any of these lanes to serve, games would be dropped.
  const Compute compute = with_fault(Fault::GivesNaN, [](const DevicePath& path) {
    return path != DevicePath{Precision::Fp32, false, false};
  });
  Ladder ladder(run, Settings(), learner, claim.heartbeat(), {}, {}, false);
  TrainingLoop loop(run, config, claim, learner, ladder, feed, compute, 2, notify);
  loop.run([&] {
    if (loop.figures().rating && learner.progress().steps >= 10) stop.request_stop();
  });

  EXPECT_EQ(loop.figures().devices.at(0).path, "eager fp32 with stock operators");
  EXPECT_GE(Ratings(read_rating_results(run, notify)).networks().at(0).games, 6);
  EXPECT_EQ(read_network(run.list_networks().at(0).path).steps, learner.progress().steps);
  for (const fs::path& shard : find_shards(run.games())) {
    for (const GameRecord& game : read_shard(shard)) EXPECT_NO_THROW(replay(game));
  }
  EXPECT_THAT(notes, AllOf(Contains(HasSubstr("check of training in fp16")),
                           Contains(HasSubstr("Trying eager fp32 with stock operators")),
                           Each(testing::Not(HasSubstr("dropped")))));
}

}  // namespace
}  // namespace shahmat
