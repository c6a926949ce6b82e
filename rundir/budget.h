#pragma once

#include <algorithm>
#include <cstdint>

namespace shahmat {

// 0 means no limit.
struct Budget {
  double minutes = 0;
  uint64_t positions = 0;

  bool is_set() const { return minutes > 0 || positions > 0; }
  // From 0 to 1; always 0 with no limit.
  double share_spent(double seconds_spent, double positions_spent) const {
    const double by_time = minutes > 0 ? seconds_spent / (60 * minutes) : 0;
    const double by_data = positions > 0 ? positions_spent / static_cast<double>(positions) : 0;
    return std::min(1.0, std::max(by_time, by_data));
  }
};

}  // namespace shahmat
