#pragma once

#include "selfplay/worker/shift.h"
#include "training/config/settings.h"

namespace shahmat {

struct SelfplayJob {
  // Their budget is this worker's own. Without a seed it picks one, whatever a config holds.
  SettingChoices settings{};
  std::optional<int> games{};
  Compute compute{};
  int threads = 1;
};

// With a run's newest network. Returns nothing if the run was finished, or had not begun by the
// stop.
std::optional<ShiftReport> selfplay_for(const RunDirectory& run, const SelfplayJob& job,
                                        const std::stop_token& stop, const Observer& observer);
// With a fixed NET, into a directory of games.
ShiftReport selfplay_with(const std::string& network, const fs::path& out, const SelfplayJob& job,
                          const std::stop_token& stop, const Observer& observer);

}  // namespace shahmat
