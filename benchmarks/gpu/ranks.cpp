// Ranks are processes, as in a run. As threads they would deadlock: LibTorch can free cached memory
// on every GPU, which waits for one where another rank's sum is waiting for this rank.
#include <cstdlib>
#include <deque>

#include "base/error.h"
#include "benchmarks/gpu/checks.h"
#include "benchmarks/gpu/child.h"
#include "benchmarks/gpu/samples.h"
#include "engine/search/hash_evaluator.h"
#include "nn/probe/probe.h"
#include "training/parallel/torch/all_reduces.h"
#include "training/step/training_check.h"
#include "training/window/batch_supply.h"

namespace shahmat::gpu_check {
namespace {

// The same in every rank's process.
struct Exercise {
  explicit Exercise(const Setup& setup)
      : devices(setup.on_gpu() ? setup.devices : Devices(2)),
        share(std::min<size_t>(setup.batch(), 128)),
        first(TrainerState::starting_from(random_network(setup.shape(), 2))) {}

  struct Outcome {
    TensorValues gradient;
    int drifted = 0;
  };

  Outcome run_rank(int rank, const fs::path& meeting) const {
    constexpr double kLostSeconds = 120;
    const Ranks ranks(
        {.rank = rank, .size = static_cast<int>(devices.size()), .meeting_directory = meeting},
        devices.at(rank), all_reduce_on, kLostSeconds);
    const auto trainer = make_trainer(first, options, devices[rank], &all_reduce_of(ranks));
    BatchSupply batches(window,
                        {.encoder = first.shape.encoder, .size = share, .first = rank * share}, 1);
    Outcome outcome;
    for (int step = 0; step < 10; ++step) {
      trainer->begin_step(batches.take(1), 0.003, devices.size() * share);
      // After one step, the first moments are a fixed share of the gradient.
      if (step == 0) outcome.gradient = trainer->state().first_moments;
    }
    outcome.drifted = trainer->align();
    return outcome;
  }

  TensorValues gradient_alone() const {
    const auto alone = make_trainer(first, options, {});
    BatchSupply batches(window, {first.shape.encoder, devices.size() * share, devices.size()}, 1);
    alone->begin_step(batches.take(1), 0.003);
    return alone->state().first_moments;
  }

  Devices devices;
  size_t share;
  TrainerState first;
  ReplayWindow window = window_of_games(hash_evaluators(), 16);
  TrainerOptions options{
      .value_weight = 1, .precision = Precision::Fp32, .muon = true, .bucket_floats = 1 << 16};
};

}  // namespace

void serve_as_rank(const Setup& setup, int rank, const fs::path& meeting) {
  Exercise(setup).run_rank(rank, meeting);
}

void check_ranks(const Setup& setup, Report& report) {
  const Exercise exercise(setup);
  const size_t size = exercise.devices.size();
  // Made before other users can see its name among the ranks' arguments. Rank 0 removes it.
  std::string meeting = fs::temp_directory_path() / "shahmat-XXXXXX";
  if (::mkdtemp(meeting.data()) == nullptr)
    throw Error("cannot make ", meeting, ": ", describe_errno());
  std::deque<Child> others;
  for (size_t rank = 1; rank < size; ++rank)
    others.emplace_back(
        std::vector<std::string>{setup.device_flag, "--rank", concat(rank), meeting});
  const Exercise::Outcome outcome = exercise.run_rank(0, meeting);

  report.at_most(concat("gradient of ", size, setup.on_gpu() ? " NCCL" : " CPU",
                        size > 1 ? " ranks" : " rank", ", relative error"),
                 relative_error(outcome.gradient, exercise.gradient_alone()),
                 gradient_bar(Precision::Fp32));
  if (size == 1) {
    report.skipped("ranks that differ after 10 steps", "needs two GPUs");
    return;
  }
  report.at_most("ranks that differ after 10 steps", outcome.drifted, 0);
  const auto failed =
      std::ranges::count_if(others, [](Child& rank) { return rank.wait(60).status != 0; });
  report.at_most("other ranks that did not end well", static_cast<double>(failed), 0);
}

}  // namespace shahmat::gpu_check
