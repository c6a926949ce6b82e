#include <future>

#include "benchmarks/gpu/checks.h"
#include "benchmarks/gpu/samples.h"
#include "nn/cuda/device_network.h"
#include "nn/cuda/stream.h"
#include "nn/probe/probe.h"
#include "training/step/training_check.h"
#include "training/trainer/step_choice.h"
#include "training/window/batch_supply.h"

namespace shahmat::gpu_check {
namespace {

void check_gradients(const Setup& setup, const Architecture& shape,
                     const std::vector<TrainerOptions>& paths, Report& report) {
  const Network network = probe_network(shape);
  const size_t positions = std::min<size_t>(setup.batch(), 256);
  const TensorValues expected =
      gradient_of(trainers_on({}), network, {.operators = Operators::Stock}, positions);
  for (const TrainerOptions& options : paths) {
    const std::string check =
        concat(shape.family->name, " gradient in ", training_path_name(*shape.family, options),
               ", relative error");
    if (setup.lacks(options.precision)) {
      report.skipped(check, "this GPU has no bf16");
      continue;
    }
    report.attempt(check, [&] {
      const TensorValues seen =
          gradient_of(trainers_on(setup.devices[0]), network, options, positions);
      report.at_most(check, relative_error(seen, expected), gradient_bar(options.precision));
    });
  }
}

void check_no_wait(const Setup& setup, const Architecture& shape, Report& report) {
  const std::string check = concat(shape.family->name, " steps never wait for the GPU");
  if (!setup.on_gpu()) {
    report.skipped(check, "needs a GPU");
    return;
  }
  const auto trainer = make_trainer(TrainerState::starting_from(random_network(shape, 1)),
                                    {.muon = true}, setup.devices[0]);
  const TrainingBatch batch = probe_batch(trainer->encoder(), 256);
  trainer->step(batch, 0.001);
  forbid_waiting_for_gpus(true);
  report.attempt(check, [&] {
    trainer->begin_step({&batch, 1}, 0.001);
    report.holds(check, true, "");
  });
  forbid_waiting_for_gpus(false);
}

void check_graph(const Setup& setup, const Architecture& shape, Report& report) {
  const auto trainer = make_trainer(TrainerState::starting_from(random_network(shape, 1)),
                                    {.muon = true}, setup.devices[0]);
  Notes notes;
  choose_step(*trainer, std::min<size_t>(setup.batch(), 256), setup.devices[0], notes.notify());
  report.holds(concat(shape.family->name, " steps by a graph as it does eagerly"),
               notes.failure.empty(), notes.failure);
}

// As a run does it: the device plays while it learns, and takes up what it has learned.
void check_steps(const Setup& setup, Report& report) {
  constexpr size_t kSteps = 100;
  const DeviceOptions options{paths_from(Precision::Auto), setup.batch(), reference_evaluators};
  DeviceNetwork placed(probe_network(setup.shape()), setup.devices, options, print_note);
  const uint64_t games = setup.on_gpu() ? 64 : 4;
  const ReplayWindow window = window_of_games(queue_evaluators(placed.queues(), 1), games);
  report.at_least("legal self-play positions", static_cast<double>(window.size(Training)),
                  static_cast<double>(games));

  const Network network = random_network(setup.shape(), 2);
  const auto trainer = make_trainer(TrainerState::starting_from(network),
                                    {.value_weight = 1, .muon = true}, setup.devices[0]);
  trainer->rehearse(probe_batch(*network.shape.encoder, setup.batch() / 2));
  BatchSupply batches(window, {network.shape.encoder, setup.batch(), 2, true, 2}, 1);
  // As a rater does.
  auto setting_up = std::async(std::launch::async, [&] {
    Notes notes;
    const DeviceNetwork another(network, {setup.devices[0]}, {options.paths, 40, options.reference},
                                notes.notify());
    return notes.failure;
  });
  auto playing = std::async(std::launch::async, [&] {
    return window_of_games(queue_evaluators(placed.queues(), 1), setup.batch() / 4).size(Training);
  });
  for (size_t taken = 0; taken < kSteps; ++taken) {
    trainer->begin_step(batches.take(kSteps - taken), 0.003);
    if (taken % 20 == 0) placed.swap_weights(trainer->averaged_network());
  }
  report.at_least("positions played meanwhile", static_cast<double>(playing.get()),
                  static_cast<double>(setup.batch()) / 4);
  const std::string failure = setting_up.get();
  report.holds("lanes set up meanwhile give up no path", failure.empty(), failure);
  std::vector<double> losses;
  for (const std::optional<Losses>& taken : trainer->finish_steps()) {
    if (taken) losses.push_back(taken->policy + taken->value);
  }
  report.at_least("finite steps, of 100 in two parts", static_cast<double>(losses.size()), 90);
  if (!losses.empty()) report.at_most("last loss over first", losses.back() / losses.front(), 0.7);
}

}  // namespace

void check_training(const Setup& setup, Report& report) {
  const auto in = [](Precision precision, Operators operators) {
    return TrainerOptions{.precision = precision, .operators = operators};
  };
  const auto in_each_precision = [&](Operators operators) {
    return std::vector{in(Precision::Fp16, operators), in(Precision::Bf16, operators),
                       in(Precision::Fp32, operators)};
  };
  for (const Architecture& shape : {setup.shape(), setup.pieces(), setup.transformer()}) {
    auto paths = in_each_precision(Operators::Stock);
    if (!setup.on_gpu()) paths.pop_back();  // the reference itself
    check_gradients(setup, shape, paths, report);
  }
  check_gradients(setup, setup.pieces(), in_each_precision(Operators::ForAGpu), report);
  const Architecture sparse(sparse_family());
  check_gradients(setup, sparse, {in(Precision::Fp32, Operators::ForAGpu)}, report);
  for (const Architecture& shape : {setup.shape(), setup.pieces(), setup.transformer(), sparse}) {
    report.attempt("a first step", [&] { check_no_wait(setup, shape, report); });
    report.attempt("a graph", [&] { check_graph(setup, shape, report); });
  }
  check_steps(setup, report);
}

}  // namespace shahmat::gpu_check
