#pragma once

#include "base/text.h"
#include "nn/network.h"
#include "rundir/layout/run_directory.h"
#include "training/config/run_config.h"

// From what a run has stored and what is asked for, to the settings that it goes on with.
namespace shahmat {

// The defaults, the stored settings, and then the choices. A new run on a GPU gets one of the two
// presets below.
// With `init` the shape is that network's; throws InputError if the choices ask for another.
Settings resolve_settings(const std::optional<fs::path>& stored, const SettingChoices& choices,
                          bool on_gpu, const std::optional<Network>& init = {},
                          const Notify& notify = {}, bool has_data = false);

// Draws a seed if they have none.
Settings seeded(Settings settings);

bool differs_from_stored(const Settings& settings, const RunDirectory& run);
// As the run's next config, with a note on what has changed.
void store_settings(const Settings& settings, const RunDirectory& run, const Notify& notify);
// Throws InputError, naming the settings, if the run has begun with another shape.
void check_keeps_shape(const RunDirectory& run, const Architecture& wanted);

// Of a new run on a GPU; and of one there that has no ladder, since it is given games or sizes.
constexpr const char* kGpuPreset = "gpu";
constexpr const char* kDeepPreset = "pieces";

}  // namespace shahmat
