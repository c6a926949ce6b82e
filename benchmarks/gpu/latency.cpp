// What a player waits for: small batches, from one search or from several that share a device.
#include <atomic>

#include "base/stopwatch.h"
#include "base/threads.h"
#include "benchmarks/gpu/rates.h"
#include "benchmarks/gpu/samples.h"
#include "engine/board/movegen.h"

namespace shahmat::gpu_check {
namespace {

constexpr size_t kBatchInPlay = 256;

// Each search sends its leaves again as soon as they are back.
double round_trip_seconds(const EvaluatorFactory& evaluators, size_t leaves_each,
                          const Trial& trial) {
  std::atomic<size_t> trips = 0;
  std::atomic<bool> failed = false;
  const Stopwatch clock;
  run_in_parallel(trial.threads, failed, [&](int thread) {
    Random random(thread);
    Game game;
    play_random_moves(game, 20, random);
    std::vector<Leaf> leaves(leaves_each);
    std::vector<Leaf*> pointers;
    for (Leaf& leaf : leaves) {
      leaf.history = game.history();
      leaf.moves = legal_moves(game.position());
      pointers.push_back(&leaf);
    }
    const auto evaluator = evaluators();
    do {
      evaluator->submit(pointers);
      evaluator->collect();
      ++trips;
    } while (!failed && clock.seconds() < trial.seconds);
  });
  return clock.seconds() * trial.threads / static_cast<double>(trips);
}

}  // namespace

void measure_latency(const Setup& setup, Report& report) {
  report.begin_table({"Microseconds until the results are back", "1 leaf", "32 leaves",
                      concat("32 from each of ", setup.threads, " searches")});
  for (const Architecture& shape : measured_shapes(setup)) {
    report.attempt(short_name(shape), [&] {
      const DeviceNetwork placed(random_network(shape, 1), {setup.devices[0]},
                                 {.paths = {fastest_path(shape, setup.devices[0])},
                                  .batch_size = kBatchInPlay,
                                  .waiting = Waiting::Polls},
                                 print_note);
      const auto microseconds = [&](size_t leaves, int searches) {
        return figure(1e6 * round_trip_seconds(queue_evaluators(placed.queues(), searches), leaves,
                                               {searches, setup.on_gpu() ? 0.5 : 0.01}));
      };
      Report::row({short_name(shape), microseconds(1, 1), microseconds(32, 1),
                   microseconds(32, setup.threads)});
    });
  }
}

}  // namespace shahmat::gpu_check
