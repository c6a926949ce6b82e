#pragma once

#include "cluster/sbatch_options.h"

// Slurm's commands take options from the environment, and sbatch hands it on to the job.
namespace shahmat {

// The names of this process's variables that must not reach a command of Slurm's. `script` holds
// the options of the job that it submits, if any.
std::vector<std::string> stray_variables(const SbatchOptions& script);

}  // namespace shahmat
