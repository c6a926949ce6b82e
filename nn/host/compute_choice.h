#pragma once

#include "nn/host/network_host.h"

namespace shahmat {

// From their names. On a computer with a GPU, says what `auto` chose.
Compute choose_compute(const std::string& device, const std::string& precision,
                       const Notify& notify);

// For one search. The GPU's arithmetic on the CPU gets few: a large batch would overrun any clock.
inline size_t engine_batch_size(const Compute& compute, size_t on_a_gpu = 256) {
  return compute.devices[0].is_gpu() ? on_a_gpu : 8;
}

// For a progress line: " | cuda:0 412.0k evals/s, batches 98% full" for each device.
std::string device_text(const std::vector<DeviceReport>& devices);

}  // namespace shahmat
