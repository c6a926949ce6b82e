#pragma once

#include "base/stopwatch.h"
#include "nn/host/backend.h"

namespace shahmat {

// The family's own if it has any, or else its model's.
EvaluatorFactory evaluators_on_cpu(const Network& network, Precision precision);
// The same, in fp32.
EvaluatorFactory exact_evaluators(const Network& network);

// Where, and in what arithmetic, networks are evaluated.
struct Compute {
  Devices devices{Device{}};
  Precision precision = Precision::Auto;
  LaneWrapper wrap_lane{};
  Waiting waiting = Waiting::Sleeps;

  bool has_gpu() const { return devices[0].is_gpu(); }
  // Whether all threads' leaves go through the same batches.
  bool shares_batches(const Architecture& shape) const;
  // Whether a match should fill its batches from many games, a leaf from each.
  bool wants_many_games(const Architecture& shape) const {
    return shares_batches(shape) || shape.family->is_users_code;
  }
  Compute first_device_alone() const;
  Compute on_a_clock() const;
};

struct DeviceReport {
  std::string name, path;
  DeviceTotals totals;
  double evaluations_per_second;  // since the device was set up
};

// Gives a network, and each of its successors, the fastest evaluators there are.
class NetworkHost {
 public:
  // `threads` evaluators will share a device's batches of `batch_size`.
  NetworkHost(Compute compute, size_t batch_size, size_t threads, Notify notify)
      : compute_(std::move(compute)),
        batch_size_(batch_size),
        threads_(threads),
        notify_(std::move(notify)) {}

  // On a GPU a network of the same shape takes the last one's place, for its evaluators too.
  EvaluatorFactory load(const Network& network);

  // Empty while evaluation needs no queue.
  std::vector<DeviceReport> reports() const;

 private:
  Compute compute_;
  size_t batch_size_, threads_;
  Notify notify_;
  std::unique_ptr<PlacedNetwork> on_devices_;
  Architecture placed_shape_;
  Stopwatch uptime_;
};

// For `threads` players, which each ask for one leaf at a time, and share their batches.
inline EvaluatorFactory playing_evaluators(const Network& network, const Compute& compute,
                                           size_t threads, const Notify& notify) {
  return NetworkHost(compute, threads, threads, notify).load(network);
}

// On the CPU one for each thread, and on a device enough to fill its batches.
int games_rated_at_once(const Compute& compute, const Architecture& shape, int games, int threads);

// For one thread, which asks for all the positions of a game at once.
inline std::unique_ptr<Evaluator> teaching_evaluator(const Network& network, const Compute& compute,
                                                     const Notify& notify) {
  constexpr size_t kUsualPlies = 128;
  return NetworkHost(compute.first_device_alone(), kUsualPlies, 1, notify).load(network)();
}

}  // namespace shahmat
