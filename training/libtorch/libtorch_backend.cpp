#include "training/libtorch/libtorch_backend.h"

#include "base/error.h"
#include "nn/models/model.h"
#include "nn/models/torch_evaluator.h"
#include "training/parallel/torch/all_reduces.h"
#include "training/step/training_check.h"

namespace shahmat {
namespace {

class PlacedByLibTorch final : public PlacedNetwork {
 public:
  PlacedByLibTorch(const Network& network, const Compute& compute, size_t batch_size,
                   const Notify& notify)
      : placed_(network, compute.devices, device_options(compute, batch_size), notify) {}

  void swap_weights(const Network& network) override { placed_.swap_weights(network); }
  const BatchQueues& queues() const override { return placed_.queues(); }
  std::string path_name(size_t device) const override {
    return placed_.verdicts()[device].path.name();
  }

 private:
  DeviceNetwork placed_;
};

class LibTorchBackend final : public Backend {
 public:
  std::string lack_of_cuda() const override { return built_with_cuda() ? "" : kNoCuda; }
  Devices choose_devices(std::string_view text) const override {
    return shahmat::choose_devices(text);
  }
  std::string describe(const Devices& devices) const override { return shahmat::describe(devices); }
  void use_threads(int threads) const override { use_torch_threads(threads); }

  EvaluatorFactory model_evaluators(const Network& network) const override {
    return torch_evaluators(network, {});
  }
  std::unique_ptr<PlacedNetwork> place(const Network& network, const Compute& compute,
                                       size_t batch_size, const Notify& notify) const override {
    model_of(
        *network.shape.family);  // refuses a user's code, before that is taken for a GPU's fault
    return std::make_unique<PlacedByLibTorch>(network, compute, batch_size, notify);
  }
  std::string to_onnx(const Network& /*network*/) const override {
    throw InputError("PyTorch writes ONNX: use `python -m shahmat net export` (docs/python.md)");
  }
};

class LibTorchTraining final : public TrainingBackend {
 public:
  void check_trains(const Family& family) const override { model_of(family); }

  std::unique_ptr<Trainer> trainer(const TrainerState& state, const RunConfig& config,
                                   const LearnerHardware& hardware,
                                   const Notify& notify) const override {
    const TrainerMaker make =
        hardware.make_trainer ? hardware.make_trainer : trainers_on(hardware.device);
    use_torch_threads(hardware.threads);
    return make(state,
                check_training(state.shape, config.trainer, hardware.device, make, notify).options,
                hardware.ranks != nullptr ? &all_reduce_of(*hardware.ranks) : nullptr);
  }

  std::unique_ptr<RankGroup> rank_group(const Store& store, const Placement& place,
                                        Device device) const override {
    return all_reduce_on(store, place, device);
  }
};

}  // namespace

const Backend& libtorch_backend() {
  static const LibTorchBackend own;
  return own;
}

const TrainingBackend& libtorch_training_backend() {
  static const LibTorchTraining own;
  return own;
}

DeviceOptions device_options(const Compute& compute, size_t batch_size) {
  return {.paths = paths_from(compute.precision),
          .batch_size = batch_size,
          .reference = exact_evaluators,
          .wrap_lane = compute.wrap_lane,
          .waiting = compute.waiting};
}

}  // namespace shahmat
