#pragma once

#include <memory>

#include "nn/torch/device.h"
#include "training/parallel/ranks.h"
#include "training/step/all_reduce.h"

namespace shahmat {

// For the CPU: each rank puts its numbers in the store, and adds up everyone's in the order of the
// ranks. That is enough for a few ranks.
std::unique_ptr<AllReduce> store_all_reduce(Store store, const Placement& place);

// Throws InputError if this build has no NCCL.
std::unique_ptr<AllReduce> nccl_all_reduce(const Store& store, const Placement& place,
                                           Device device);

// The one of those two that suits the device.
inline std::unique_ptr<RankGroup> all_reduce_on(const Store& store, const Placement& place,
                                                Device device) {
  return device.is_gpu() ? nccl_all_reduce(store, place, device) : store_all_reduce(store, place);
}

inline AllReduce& all_reduce_of(const Ranks& ranks) {
  return dynamic_cast<AllReduce&>(ranks.group());
}

}  // namespace shahmat
