#include "rundir/retention.h"

#include <cmath>
#include <set>

namespace shahmat {

void thin_networks(const RunDirectory& run) {
  constexpr size_t kNewestNetworks = 4;
  const auto networks = run.list_networks();
  std::set<int> eras;
  std::set<uint64_t> last_steps;
  for (size_t i = networks.size(); i-- > kNewestNetworks;) {
    const int era =
        static_cast<int>(std::log(static_cast<double>(networks[i].step + 1)) / std::log(1.5));
    // A learner begins by publishing the last one's final network again.
    const bool ended_a_start = networks[i - 1].learner != networks[i].learner &&
                               last_steps.insert(networks[i].step).second;
    if (!eras.insert(era).second && !ended_a_start) fs::remove(networks[i].path);
  }
}

void thin_checkpoints(const RunDirectory& run) {
  constexpr size_t kCheckpoints = 3;
  const auto checkpoints = run.list_checkpoints();
  for (size_t i = kCheckpoints; i < checkpoints.size(); ++i) fs::remove(checkpoints[i].path);
}

}  // namespace shahmat
