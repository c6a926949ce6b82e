#include "training/parallel/placement.h"

#include "base/error.h"
#include "base/host/process.h"

namespace shahmat {
namespace {

constexpr int kMostRanks = 4096;

int number_in(const char* name, int least, int most, std::optional<int> if_unset = std::nullopt) {
  const std::string text = environment_variable(name);
  const std::optional<int> number = text.empty() ? if_unset : parse_number<int>(text);
  if (!number || *number < least || *number > most) {
    throw InputError("the variable ", name, " is ", text.empty() ? "not set" : in_quotes(text),
                     ": it must be from ", least, " to ", most);
  }
  return *number;
}

Placement placed_by_torchrun(int size, const fs::path& shared_directory) {
  Placement place{.rank = number_in("RANK", 0, size - 1), .size = size};
  place.local_rank = number_in("LOCAL_RANK", 0, size - 1, place.rank);
  place.sharing_cores = number_in("LOCAL_WORLD_SIZE", 1, size, 1);
  place.first_host = trim(environment_variable("MASTER_ADDR"));
  if (place.first_host.empty()) throw InputError("WORLD_SIZE is set, but MASTER_ADDR is not");
  const int port = number_in("MASTER_PORT", 1, UINT16_MAX);
  place.meeting_directory = shared_directory / concat(".meeting.", port);
  // torchrun may have its own store on that port, which is open to anyone, and so is not used.
  if (environment_variable("TORCHELASTIC_USE_AGENT_STORE") != "True") place.port = port;
  return place;
}

}  // namespace

Placement placement_from_environment(const fs::path& shared_directory) {
  if (!environment_variable("WORLD_SIZE").empty()) {
    const int size = number_in("WORLD_SIZE", 1, kMostRanks);
    return size > 1 ? placed_by_torchrun(size, shared_directory) : Placement();
  }
  // Only srun sets this. SLURM_NTASKS is also set in a batch script, which is one process.
  const int size = number_in("SLURM_STEP_NUM_TASKS", 1, kMostRanks, 1);
  if (size == 1) return {};
  return {.rank = number_in("SLURM_PROCID", 0, size - 1),
          .size = size,
          .local_rank = number_in("SLURM_LOCALID", 0, size - 1),
          .meeting_directory =
              shared_directory / concat(".meeting.", environment_variable("SLURM_JOB_ID"), '.',
                                        environment_variable("SLURM_STEP_ID"))};
}

}  // namespace shahmat
