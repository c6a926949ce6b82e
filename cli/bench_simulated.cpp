#include "cli/bench_simulated.h"

#include <fmt/format.h>
#include <unistd.h>

#include "nn/batching/simulated_device.h"
#include "nn/families/sparse/sparse_family.h"
#include "selfplay/throughput.h"
#include "training/roles/training_loop.h"

namespace shahmat::cli {
namespace {

constexpr double kFarTooFast = 1e8;

// Leaves go through the device, but then get a real network's outputs, since what a search meets
// again depends on how sharp those are.
class AnsweredByNetwork final : public Evaluator {
 public:
  AnsweredByNetwork(std::unique_ptr<Evaluator> device, std::unique_ptr<Evaluator> network)
      : device_(std::move(device)), network_(std::move(network)) {}

  size_t batch_size() const override { return device_->batch_size(); }
  size_t batches_in_flight() const override { return device_->batches_in_flight(); }
  size_t history_length() const override { return device_->history_length(); }
  double seconds_waited() const override { return device_->seconds_waited(); }

  void submit(std::span<Leaf* const> leaves) override {
    device_->submit(in_flight_.emplace_back(leaves));
  }
  void collect() override {
    device_->collect();
    network_->submit(in_flight_.front());
    network_->collect();
    in_flight_.pop_front();
  }

 private:
  std::unique_ptr<Evaluator> device_, network_;
  std::deque<std::span<Leaf* const>> in_flight_;
};

SelfplayRates rates_on(double evaluations_per_second, double seconds,
                       const SelfplayOptions& options = {}, const EvaluatorFactory& answers = {}) {
  const Trial trial{.threads = 2, .seconds = seconds};
  const EvaluatorFactory device = queue_evaluators(
      {simulated_queue({.evaluations_per_second = evaluations_per_second})}, trial.threads);
  const EvaluatorFactory answered = [&] {
    return std::make_unique<AnsweredByNetwork>(device(), answers());
  };
  return selfplay_throughput(answers ? answered : device, trial, options);
}

Settings preset(const std::string& name) {
  Settings settings;
  settings.apply_preset_or_file(name);
  return settings;
}

// A 20x256 network on an H100, at the middle of our estimates.
constexpr double kEvaluationsPerSecond = 150000, kSamplesPerSecond = 40000, kBytesPerSecond = 25e9;
constexpr size_t kLeastRowsPaidFor = 128;

// It learns nothing, but takes a GPU's time on the timeline that it shares with the evaluations.
class SimulatedTrainer final : public Trainer {
 public:
  SimulatedTrainer(const TrainerState& state, std::shared_ptr<Timeline> timeline)
      : Trainer(TrainerState::starting_from(random_network(Architecture(sparse_family()), 1)), {},
                {}),
        state_(std::make_shared<TrainerState>(state)),
        timeline_(std::move(timeline)) {
    for (const auto& tensor : state.weights) bytes_ += 4 * static_cast<double>(tensor.size());
  }

  // The thread that launches a step can be only one step ahead of the GPU.
  void begin_step(std::span<const TrainingBatch> /*parts*/, double /*learning_rate*/,
                  size_t whole_batch) override {
    const double seconds = static_cast<double>(whole_batch) / kSamplesPerSecond;
    std::this_thread::sleep_until(std::exchange(done_, timeline_->book(0, seconds)));
    ++unfinished_;
  }
  std::vector<std::optional<Losses>> finish_steps() override {
    std::this_thread::sleep_until(done_);
    return {std::exchange(unfinished_, 0), Losses{.value_spread = 1}};
  }
  size_t unfinished_steps() const override { return unfinished_; }
  Losses validate(const TrainingBatch& batch) const override {
    wait_for(static_cast<double>(batch.inputs.size) / kEvaluationsPerSecond);
    return {};
  }
  std::function<Network()> averaged_snapshot() const override {
    wait_for(bytes_ / kBytesPerSecond);
    return [state = state_] { return Network{state->shape, state->averaged}; };
  }
  std::function<TrainerState()> state_snapshot() const override {
    wait_for(4 * bytes_ / kBytesPerSecond);
    return [state = state_] { return *state; };
  }

 private:
  void wait_for(double seconds) const {
    std::this_thread::sleep_until(timeline_->book(0, seconds));
  }

  std::shared_ptr<const TrainerState> state_;
  std::shared_ptr<Timeline> timeline_;
  double bytes_ = 0;
  Timeline::Time done_;
  size_t unfinished_ = 0;
};

struct TemporaryRun {
  ~TemporaryRun() {
    std::error_code ignored;
    fs::remove_all(directory.root(), ignored);
  }

  RunDirectory directory{fs::temp_directory_path() / concat("shahmat-bench-", getpid())};
};

struct LearnerPace {
  double steps_per_second = 0;
  uint64_t networks = 0;
};

// A few short games last the learner to the end, so it never waits for more, and the players rest.
LearnerPace learner_pace(const std::vector<std::string>& assignments, bool writes_beside) {
  constexpr double kSettlingSeconds = 10, kCountedSeconds = 60;
  Settings settings = preset("h100x8");
  for (const char* assignment :
       {"run.seed=1", "learner.batch=1024", "learner.accumulation=1", "learner.reuse=1000",
        "learner.batch_threads=1", "search.simulations=2", "selfplay.batch=128",
        "window.held_out_share=0.1"}) {
    settings.apply_assignment(assignment);
  }
  for (const std::string& assignment : assignments) settings.apply_assignment(assignment);
  const RunConfig config(settings);

  const auto timeline = std::make_shared<Timeline>();
  const Compute compute{.simulated = [&](size_t batch) {
    // A small batch takes as long as one that could fill the GPU.
    const double share = std::min(1.0, static_cast<double>(batch) / kLeastRowsPaidFor);
    return simulated_queue({.evaluations_per_second = share * kEvaluationsPerSecond,
                            .batch_size = batch,
                            .timeline = timeline});
  }};
  const LearnerHardware hardware{
      .writes_beside = writes_beside,
      .make_trainer = [&](const TrainerState& state, const TrainerOptions&, AllReduce*) {
        return std::make_unique<SimulatedTrainer>(state, timeline);
      }};

  const TemporaryRun run;
  const Notify ignore = [](const std::string&) {};
  LearnerClaim claim(run.directory, ignore);
  RunFeed feed(run.directory);
  Learner learner(run.directory, config, claim,
                  first_checkpoint(random_network(config.shape, 1), 1), feed, hardware, ignore);
  learner.start();
  TrainingLoop loop(run.directory, config, claim, learner, feed, compute, 1, ignore);

  LearnerPace pace;
  Stopwatch clock;
  uint64_t first_step = 0;
  uint64_t step_on_disk = 0;
  loop.run([&] {
    const uint64_t steps = learner.progress().steps;
    if (first_step == 0) {
      if (steps > 0 && clock.lap(kSettlingSeconds)) first_step = steps;
      return;
    }
    if (const uint64_t newest = learner.step_on_disk();
        std::exchange(step_on_disk, newest) != newest)
      ++pace.networks;
    pace.steps_per_second = static_cast<double>(steps - first_step) / clock.seconds();
    if (clock.seconds() >= kCountedSeconds) loop.stop();
  });
  return pace;
}

}  // namespace

// Padding does not count as work.
void bench_feed(Json& results) {
  constexpr double kFeedSeconds = 6;
  const SimulatedDevice device;
  results["simulated_device"] =
      fmt::format("{:.0f} evaluations/s in batches of {}, {:.0f} us to launch",
                  device.evaluations_per_second, device.batch_size, 1e6 * device.launch_seconds);
  results["simulated_busy_share"] =
      rates_on(device.evaluations_per_second, kFeedSeconds).evaluations /
      device.evaluations_per_second;
  results["simulated_most_fed_per_second"] = rates_on(kFarTooFast, kFeedSeconds).evaluations;
}

void bench_cache(const Network& network, Json& results) {
  const auto gain = [](double device_speed, double seconds, SelfplayOptions options,
                       const EvaluatorFactory& answers = {}) {
    const double with = rates_on(device_speed, seconds, options, answers).positions;
    options.cache = CacheUse::Never;
    return with / rates_on(device_speed, seconds, options, answers).positions;
  };
  const std::array<std::pair<std::string, SelfplayOptions>, 2> searches{
      {{"cache_32", {}}, {"cache_64", RunConfig(preset("resnet")).selfplay}}};
  for (const auto& [name, options] : searches) {
    results[name + "_gain_device_bound"] =
        gain(kEvaluationsPerSecond, 20, options, evaluators_on_cpu(network, Precision::Auto));
    results[name + "_gain_random_outputs"] = gain(kEvaluationsPerSecond, 20, options);
    std::array<double, 5> gains;
    for (double& each : gains) each = gain(kFarTooFast, 5, options);
    std::ranges::sort(gains);
    results[name + "_gain_core_bound"] = gains[2];
  }
}

void bench_beside(Json& results) {
  const double alone =
      learner_pace({"learner.publish_steps=1000000", "rating.time_share=0"}, true).steps_per_second;
  const LearnerPace beside = learner_pace({}, true);
  results["learner_alone_steps_per_second"] = alone;
  results["share_lost_beside"] = 1 - beside.steps_per_second / alone;
  results["networks_published_beside"] = beside.networks;
  results["share_lost_writing_in_turn"] = 1 - learner_pace({}, false).steps_per_second / alone;
}

}  // namespace shahmat::cli
