#include "training/libtorch/device_check.h"

#include <fmt/format.h>

#include "base/error.h"
#include "nn/host/compute_choice.h"
#include "training/libtorch/libtorch_backend.h"
#include "training/run/run_settings.h"
#include "training/step/training_check.h"

namespace shahmat {

bool check_device(const Compute& compute, Device device, const Notify& say) {
  const RunConfig config(Settings::of_preset(kDeepPreset));
  try {
    const size_t batch = engine_batch_size(compute, config.worker.batch);
    const auto [path, error] = DeviceNetwork(random_network(config.shape, 1), {device},
                                             device_options(compute, batch), say)
                                   .verdicts()[0];
    say(fmt::format("evaluates in {}, within {:.2g} of the CPU", path.name(), error));
    const TrainerOptions wanted{.precision = compute.precision, .operators = Operators::ForAGpu};
    for (const Architecture& shape : {config.shape, RunConfig().shape}) {
      const TrainingVerdict verdict =
          check_training(shape, wanted, device, trainers_on(device), say);
      say(fmt::format("trains a {} network in {}, within {:.2g} of the CPU's gradient",
                      shape.family->name, training_path_name(*shape.family, verdict.options),
                      verdict.error));
    }
    return true;
  } catch (const Error& error) {
    say(error.what());
    return false;
  }
}

}  // namespace shahmat
