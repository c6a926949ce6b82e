#pragma once

#include <memory>
#include <mutex>

#include "nn/batching/lane.h"

namespace shahmat {

// A small lane in fp32, which a device's other lanes take turns at. Since it is set up with them,
// its memory is there when it is needed.
struct ExactLane {
  std::unique_ptr<Lane> lane;
  std::mutex turn{};
};

// Sends the positions whose outputs are not finite through `exact`.
std::unique_ptr<Lane> with_retries(std::unique_ptr<Lane> lane, std::shared_ptr<ExactLane> exact);

}  // namespace shahmat
