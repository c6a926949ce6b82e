#include "benchmarks/gpu/rates.h"

#include "base/error.h"
#include "base/stopwatch.h"
#include "benchmarks/gpu/samples.h"
#include "engine/search/hash_evaluator.h"
#include "training/step/training_check.h"
#include "training/trainer/step_choice.h"
#include "training/window/batch_supply.h"

namespace shahmat::gpu_check {

std::vector<Architecture> measured_shapes(const Setup& setup) {
  if (!setup.on_gpu()) return {setup.pieces(), setup.shape()};
  return {setup.pieces(), pieces_of(16, 128, 64), setup.shape()};
}

EvaluationRates evaluation_rates(const Setup& setup, const Network& network,
                                 const DeviceOptions& options, double seconds) {
  const Trial trial{setup.threads, setup.on_gpu() ? seconds : seconds / 20};
  const DeviceNetwork placed(network, setup.devices, options, print_note);
  const EvaluatorFactory evaluators = queue_evaluators(placed.queues(), trial.threads);
  // Self-play takes longer to settle: its trees and caches have to fill.
  return {placed.verdicts()[0].path,
          evaluator_throughput(evaluators, {trial.threads, trial.seconds / 4}),
          selfplay_throughput(evaluators, trial)};
}

TrainingRates training_rates(const Setup& setup, const Network& network,
                             const TrainerOptions& options, size_t batch, double seconds) {
  static const ReplayWindow window = window_of_games(hash_evaluators(), 200);
  constexpr size_t kEnough = 1 << 20;
  use_torch_threads(1);
  const auto trainer =
      make_trainer(TrainerState::starting_from(network), options, setup.devices[0]);
  const Encoder& encoder = trainer->encoder();
  BatchSupply batches(window, {&encoder, batch, 1, true, kBatchThreadsForAGpu}, 1);
  for (bool fits = false; !fits;) {
    try {
      trainer->rehearse(probe_batch(encoder, batch / batches.options().parts));
      fits = true;
    } catch (const OutOfDeviceMemory&) {
      if (!batches.halve_parts()) throw;
    }
  }
  const auto steps = [&](int count) {
    for (int step = 0; step < count; ++step) trainer->begin_step(batches.take(kEnough), 1e-4);
    return trainer->finish_steps().size();
  };
  const auto rate = [&] {
    // A CPU without fp16 arithmetic takes a second for a step.
    steps(setup.on_gpu() ? 2 : 0);
    const Stopwatch clock;
    size_t taken = 0;
    while (clock.seconds() < (setup.on_gpu() ? seconds : seconds / 20))
      taken += steps(setup.on_gpu() ? 8 : 1);
    return static_cast<double>(taken * batch) / clock.seconds();
  };
  const double eager = rate();
  const bool by_graph = setup.on_gpu() && batches.options().parts == 1 &&
                        choose_step(*trainer, batch, setup.devices[0], print_note);
  return {eager, by_graph ? rate() : eager};
}

}  // namespace shahmat::gpu_check
