#include "cluster/stray_variables.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace shahmat {
namespace {

bool begins_with_any(std::string_view name, std::initializer_list<std::string_view> beginnings) {
  return std::ranges::any_of(beginnings, [&](std::string_view b) { return name.starts_with(b); });
}

// People set these to filter squeue, or to make scancel ask first.
bool is_a_preference(std::string_view name) {
  return begins_with_any(name, {"SQUEUE_", "SCANCEL_"});
}

bool shows_an_enclosing_job(std::string_view name) {
  return begins_with_any(name, {"SLURM_JOB_ID", "SLURM_JOBID", "SLURM_STEP_ID"});
}

// A new job overwrites only some of them, and its srun takes the rest for options.
bool describes_the_enclosing_job(std::string_view name) {
  const bool is_the_sites = begins_with_any(
      name, {"SLURM_CONF", "SLURM_CLUSTERS", "SLURM_HINT", "SLURM_JWT", "SLURM_SACK_"});
  if (is_the_sites) return false;
  return name == "TMPDIR" || name == "CUDA_VISIBLE_DEVICES" ||
         begins_with_any(name, {"SLURM_", "SLURMD_", "_SLURM_SPANK_", "SRUN_", "SBATCH_MEM_BIND",
                                "PMI_", "PMIX_"});
}

// Of what follows SBATCH_.
std::string option_of(std::string_view variable) {
  const std::map<std::string_view, std::string> irregular{{"BURST_BUFFER", "bb"},
                                                          {"CPU_FREQ_REQ", "cpu-freq"},
                                                          {"REQ_SWITCH", "switches"},
                                                          {"TIMELIMIT", "time"},
                                                          {"WAIT4SWITCH", "switches"}};
  if (const auto found = irregular.find(variable); found != irregular.end()) return found->second;
  std::string option = lower_case(variable);
  std::ranges::replace(option, '_', '-');
  return option;
}

// To sbatch they outrank the script. Here they fill in only what it leaves open.
bool overrides(std::string_view name, const SbatchOptions& script) {
  constexpr std::string_view kPrefix = "SBATCH_";
  if (!name.starts_with(kPrefix)) return false;
  name.remove_prefix(kPrefix.size());
  // The script means something by not naming these, too.
  if (name == "WAIT" || name == "GRES" ||
      begins_with_any(name, {"ARRAY_INX", "CPUS_PER_GPU", "ERROR", "GPUS", "GPU_BIND", "INPUT",
                             "NO_KILL", "NO_REQUEUE", "OVERCOMMIT", "TRES_"})) {
    return true;
  }
  if (name == "MEM_PER_GPU" && script.text("gres").value_or("").find("gpu") == std::string::npos)
    return true;
  return name.starts_with("MEM_PER_") ? script.asks_for_memory() : script.has(option_of(name));
}

}  // namespace

std::vector<std::string> stray_variables(const SbatchOptions& script) {
  std::vector<std::string> names;
  for (char* const* entry = environ; *entry != nullptr; ++entry)
    names.emplace_back(split(*entry, '=').front());
  const bool in_a_job = std::ranges::any_of(names, shows_an_enclosing_job);
  std::erase_if(names, [&](const std::string& name) {
    return !is_a_preference(name) && !overrides(name, script) &&
           !(in_a_job && describes_the_enclosing_job(name));
  });
  std::ranges::sort(names);
  return names;
}

}  // namespace shahmat
