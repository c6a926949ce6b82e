#pragma once

#include <torch/csrc/distributed/c10d/Store.hpp>

#include "base/files.h"

// This header names LibTorch's types. Include it only where LibTorch is called.
namespace shahmat {

using Store = c10::intrusive_ptr<c10d::Store>;

// The ranks' keys and values, over a connection to rank 0's StoreServer. A call that waits holds up
// the connection's other users. Calls throw Error if it is lost.
Store store_over(Descriptor connection);

}  // namespace shahmat
