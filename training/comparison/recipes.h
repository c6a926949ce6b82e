#pragma once

#include <span>

#include "rundir/layout/run_directory.h"

namespace shahmat {

// Runs that differ only in their seeds.
struct Recipe {
  std::string name;          // the settings that tell it from the others, or else its first run
  std::vector<size_t> runs;  // their places in the list
};

// Two runs of one seed are never pooled, since they are no independent samples.
std::vector<Recipe> recipes_of(std::span<const RunDirectory> runs,
                               std::span<const fs::path> newest_networks);

}  // namespace shahmat
