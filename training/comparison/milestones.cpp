#include "training/comparison/milestones.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "rundir/metrics.h"

namespace shahmat {
namespace {

std::vector<Milestone> trained_networks(const RunDirectory& run) {
  constexpr size_t kRowsRead = 100000;
  std::vector<Json> rows = sample_metrics(run, kRowsRead);
  std::erase_if(rows, [](const Json& row) {
    return !row.value("run/seconds", Json()).is_number() ||
           !row.value("run/positions", Json()).is_number();
  });
  std::vector<Milestone> networks;
  if (rows.empty()) return networks;
  const auto step_of = [](const Json& row) { return row["step"].get<double>(); };
  for (const Publication& entry : run.list_networks()) {
    const auto step = static_cast<double>(entry.step);
    const auto after = std::min(std::ranges::lower_bound(rows, step, {}, step_of), rows.end() - 1);
    const Json& before = after == rows.begin() ? *after : after[-1];
    const double share =
        (step - step_of(before)) / std::max(1.0, step_of(*after) - step_of(before));
    const auto between = [&](const char* key) {
      return std::lerp(before[key].get<double>(), (*after)[key].get<double>(), share);
    };
    const Milestone network{entry.path, between("run/seconds") / 60, between("run/positions")};
    if (step > 0 && network.minutes > 0 && network.positions > 0) networks.push_back(network);
  }
  return networks;
}

}  // namespace

std::vector<Milestone> milestones_of(const RunDirectory& run, Axis axis, size_t most) {
  const std::vector<Milestone> networks = trained_networks(run);
  if (networks.empty())
    throw InputError(run.root().string(), " has no trained network, or has lost its metrics");
  std::vector<Milestone> chosen{networks.front()};
  for (int halvings = 1; chosen.size() < most; ++halvings) {
    const auto distance = [&](const Milestone& network) {
      return std::abs(std::log2(networks.front().along(axis) / network.along(axis)) - halvings);
    };
    const Milestone& nearest = *std::ranges::min_element(networks, {}, distance);
    if (distance(nearest) >= 1 || nearest.along(axis) >= chosen.back().along(axis)) break;
    chosen.push_back(nearest);
  }
  return chosen;
}

}  // namespace shahmat
