#include "training/trainer/step_choice.h"

#include <cmath>
#include <iomanip>

#include "base/error.h"
#include "base/host/process.h"
#include "base/stopwatch.h"
#include "nn/probe/probe.h"
#include "training/trainer/probe_batch.h"

namespace shahmat {
namespace {

// Both add in fp16, in another order.
constexpr double kLargestDifference = 0.05;
// A graph keeps its memory, so it must earn it.
constexpr double kLeastGain = 1.05;
constexpr int kTimedSteps = 4;

struct Outcome {
  TensorValues gradient;  // a fixed share of it
  double distance = 0;    // that the learned weights moved
  double seconds = 0;
};

Outcome outcome_of(Trainer& trainer, const TrainerState& start, const TrainingBatch& batch) {
  trainer.restore(start);
  if (!take_finite_step(trainer, batch, 0.001)) throw Error("no step of the probe is finite");
  TrainerState after = trainer.state();
  const Layout layout = tensor_layout(start.shape);
  for (size_t i = 0; i < layout.size(); ++i) {
    if (layout[i].role == TensorSpec::Statistic) after.weights[i] = start.weights[i];
  }
  // At another rate, which is then the one that a capture sees.
  const Stopwatch clock;
  for (int step = 0; step < kTimedSteps; ++step) trainer.begin_step({&batch, 1}, 0);
  trainer.finish_steps();
  const double seconds = clock.seconds() / kTimedSteps;
  return {std::move(after.first_moments), relative_error(after.weights, start.weights), seconds};
}

std::pair<double, double> eager_and_graph_seconds(Trainer& trainer, const Architecture& shape,
                                                  size_t batch_size) {
  TrainerState start = TrainerState::starting_from(probe_network(shape));
  start.updates = 1;  // so that nothing is calibrated
  const TrainingBatch batch = probe_batch(trainer.encoder(), batch_size);
  const Outcome eager = outcome_of(trainer, start, batch);
  trainer.capture(probe_batch(trainer.encoder(), batch_size, /*seed=*/2));
  const Outcome graph = outcome_of(trainer, start, batch);
  for (const double difference : {relative_error(graph.gradient, eager.gradient),
                                  std::abs(graph.distance / eager.distance - 1)}) {
    if (!(difference <= kLargestDifference))
      throw Error("it differs from the eager one by ", difference, ", where ", kLargestDifference,
                  " is allowed");
  }
  return {eager.seconds, graph.seconds};
}

}  // namespace

bool choose_step(Trainer& trainer, size_t batch_size, Device device, const Notify& notify) {
  if (!trainer.can_capture() || !environment_variable(kPlainGpuVariable).empty()) return false;
  const TrainerState kept = trainer.state();
  bool is_better = false;
  try {
    const auto [eager, graph] = eager_and_graph_seconds(trainer, kept.shape, batch_size);
    is_better = kLeastGain * graph < eager;
    notify(concat(std::setprecision(3), device.name(), " trains ",
                  is_better ? "by a graph" : "eagerly", ": a step takes ", 1000 * graph,
                  " ms by a graph, and ", 1000 * eager, " ms eagerly"));
  } catch (const std::exception& error) {
    notify(concat(device.name(), " failed its check of training by a graph: ",
                  split(error.what(), '\n')[0], ". Training eagerly"));
  }
  if (!is_better) trainer.drop_graph();
  trainer.restore(kept);
  return is_better;
}

}  // namespace shahmat
