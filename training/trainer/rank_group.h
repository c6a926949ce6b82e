#pragma once

namespace shahmat {

// A backend's means of summing gradients over the ranks, which only its own trainer uses.
class RankGroup {
 public:
  virtual ~RankGroup() = default;
};

}  // namespace shahmat
