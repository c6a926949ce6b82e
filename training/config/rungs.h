#pragma once

#include "rundir/ladder_record.h"
#include "training/config/run_config.h"

// The networks that a run may grow through, and the settings that it has on each.
namespace shahmat {

// "PRESET KEY=VALUE ... at=POSITIONS"
struct Rung {
  static constexpr uint64_t kUsualStart = 20'000'000;

  // Throws InputError if the text is not of that form.
  explicit Rung(std::string_view whole);

  std::string text, preset;
  std::vector<std::string> assignments;
  uint64_t start = kUsualStart;  // the run's positions, from which it is tried
};

// Those of ladder.rungs. `auto` gives deep ones only if there is a GPU for them.
std::vector<Rung> rungs_of(const LadderOptions& ladder, bool has_gpu);
// Throws InputError, naming the rung, unless each makes good settings.
void check_rungs(const Settings& run);

// The rung's preset gives the recipe, but for what the run has changed from its own family's.
Settings settings_on(const Rung& rung, const Settings& run);

// The sparse network that a run with a warm start begins with.
std::optional<Architecture> warm_start_shape(const RunConfig& config);
bool is_in_warm_start(const RunConfig& config, const Architecture& present,
                      std::span<const Attempt> attempts);

// Those of a run whose network has come to be `present`.
Settings settings_with(const Architecture& present, const Settings& run,
                       std::span<const Attempt> attempts);

}  // namespace shahmat
