#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "nn/device.h"
#include "training/parallel/placement.h"
#include "training/parallel/store.h"
#include "training/trainer/rank_group.h"

namespace shahmat {

// The processes of a data-parallel learner, as one of them sees them. Rank 0 leads: the others do
// what it tells them, so that no decision depends on their clocks or their view of the disk.
class Ranks {
 public:
  using Message = std::vector<uint8_t>;
  using GroupMaker =
      std::function<std::unique_ptr<RankGroup>(const Store&, const Placement&, Device)>;

  // Waits for the others. From then on the process ends if one of them is silent for
  // `lost_seconds`.
  Ranks(const Placement& place, Device device, const GroupMaker& make_group, double lost_seconds,
        const std::stop_token& stop = {});
  // Rank 0 sends an empty message, and waits for the others to leave; not if it is failing.
  ~Ranks();

  const Placement& place() const { return place_; }
  RankGroup& group() const;
  // Requested once the stop of any rank is.
  std::stop_token stop_token() const { return shared_stop_.get_token(); }

  // For rank 0.
  void tell(const Message& message);
  // For the others.
  Message listen();

 private:
  struct Connections;

  Placement place_;
  std::stop_source shared_stop_;
  uint64_t messages_ = 0;
  std::unique_ptr<Connections> connections_;
};

}  // namespace shahmat
