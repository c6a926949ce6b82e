#include "training/step/training_check.h"

#include "base/error.h"
#include "nn/models/model.h"
#include "nn/probe/probe.h"

namespace shahmat {

TrainerMaker trainers_on(Device device) {
  return [=](const TrainerState& state, const TrainerOptions& options, AllReduce* ranks) {
    return make_trainer(state, options, device, ranks);
  };
}

TensorValues gradient_of(const TrainerMaker& make, const Network& network, TrainerOptions options,
                         size_t positions) {
  // After one step without clipping, AdamW's first moments are a fixed share of the gradient.
  options.clip_norm = 1e9;
  options.muon = false;
  options.value_weight = options.moves_left_weight = 1;
  const auto trainer = make(TrainerState::starting_from(network), options, nullptr);
  take_finite_step(*trainer, probe_batch(trainer->encoder(), positions), 0);
  return trainer->state().first_moments;
}

double gradient_bar(Precision precision) {
  if (precision == Precision::Fp16) return 0.15;
  return precision == Precision::Bf16 ? 0.4 : 0.01;
}

std::string training_path_name(const Family& family, const TrainerOptions& options) {
  return concat(name_of(options.precision), options.operators == Operators::ForAGpu
                                                ? " with " + model_of(family).gpu_operators
                                                : "");
}

TrainingVerdict check_training(const Architecture& shape, const TrainerOptions& options,
                               Device device, const TrainerMaker& make, const Notify& notify) {
  constexpr size_t kCheckedSamples = 16;
  // With so few, one ReLU that flips can move the gradient by some hundredths, in fp32 too.
  constexpr double kLeastBar = 0.1;
  TrainerOptions tried = options.resolved_for(*shape.family, device);
  TrainerOptions plain = tried;
  plain.precision = Precision::Fp32;
  plain.operators = Operators::Stock;
  const auto is_plain = [&] {
    return tried.precision == Precision::Fp32 && tried.operators != Operators::ForAGpu;
  };
  if (!device.is_gpu() && is_plain()) return {tried};

  const Network network = probe_network(shape);
  const TensorValues expected = gradient_of(trainers_on({}), network, plain, kCheckedSamples);
  for (;; tried = plain) {
    try {
      const double error =
          relative_error(gradient_of(make, network, tried, kCheckedSamples), expected);
      const double bar = std::max(kLeastBar, gradient_bar(tried.precision));
      if (error <= bar) return {tried, error};
      throw Error("its gradient differs from the CPU's by ", error, " of its length, where ", bar,
                  " is allowed");
    } catch (const std::exception& error) {
      const std::string failure =
          concat(device.name(), " failed its check of training in ",
                 training_path_name(*shape.family, tried), ": ", split(error.what(), '\n')[0]);
      if (is_plain()) throw Error(failure, ". There is no plainer path: use --device cpu");
      notify(concat(failure, ". Trying fp32 with stock operators"));
    }
  }
}

}  // namespace shahmat
