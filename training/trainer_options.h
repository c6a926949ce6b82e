#pragma once

#include <optional>

#include "nn/family.h"

namespace shahmat {

struct Device;

struct TrainerOptions {
  double weight_decay = 0.02;
  double clip_norm = 20;
  double value_weight = 8;
  double moves_left_weight = 0.1;
  double average_decay = 0.995;
  // Of the passes, where the model allows; the weights stay fp32.
  Precision precision = Precision::Auto;
  std::optional<Operators> operators{};  // by default, those for the device
  bool muon = false;                     // for the hidden matrices, in place of AdamW
  int64_t bucket_floats = 1 << 20;  // of the gradient, that are summed over the ranks at a time

  // With nothing left to the device.
  TrainerOptions resolved_for(const Family& family, Device device) const;
};

}  // namespace shahmat
