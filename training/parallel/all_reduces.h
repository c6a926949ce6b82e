#pragma once

#include <memory>

#include "nn/torch/device.h"
#include "training/parallel/meeting.h"
#include "training/parallel/store.h"
#include "training/step/all_reduce.h"

namespace shahmat {

// For the CPU: each rank puts its numbers in the store, and adds up everyone's in the order of the
// ranks. That is enough for a few ranks.
std::unique_ptr<AllReduce> store_all_reduce(Store store, const Placement& place);

// Closes NCCL's own sockets to strangers, as far as its environment variables can. The user's
// choices stand, but for one that would let anyone join.
void set_nccl_variables(const Meeting& meeting);

// Throws InputError if this build has no NCCL.
std::unique_ptr<AllReduce> nccl_all_reduce(const Store& store, const Placement& place,
                                           Device device);

}  // namespace shahmat
