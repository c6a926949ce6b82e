#include "training/step/captured_step.h"

#include <ATen/ATen.h>

#include "base/error.h"
#include "nn/torch/transfers.h"

namespace shahmat {

CapturedStep::CapturedStep(Device device, const TrainingBatch& example, const Step& step)
    // Or each of its hundreds of short kernels would queue behind a batch of self-play.
    : stream_(make_stream(device, Urgency::Urgent)),
      batch_(*example.inputs.encoder, example.inputs.size, torch_device(device)) {
  if (!fits(example)) throw Error("its batch has too many moves");
  batch_.load(example);
  report_ = step(batch_.tensors());
  static_cast<void>(report_.cpu());  // the capture's stream must not overtake this one
  replay_ = stream_->capture([this, step] { report_.copy_(step(batch_.tensors())); });
}

at::Tensor CapturedStep::replay(const TrainingBatch& batch) const {
  batch_.load(batch);
  replay_();
  return report_.clone();
}

}  // namespace shahmat
