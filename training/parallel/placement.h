#pragma once

#include <cstdint>
#include <string>

#include "base/files.h"
#include "base/host/system.h"

namespace shahmat {

// A process's place among the ranks of a learner, and how they find each other.
struct Placement {
  int rank = 0;
  int size = 1;
  int local_rank = 0;  // among those on this host
  int sharing_cores = 1;

  fs::path meeting_directory{};  // which rank 0 makes, and all can reach
  std::string own_host = host_name();
  std::string first_host{};  // as the others know rank 0's; by default its own name
  uint16_t port = 0;         // for rank 0 to listen on; by default a free one
};

// From torchrun's variables or else srun's; a rank alone without either. Throws InputError if they
// make no sense.
Placement placement_from_environment(const fs::path& shared_directory);

}  // namespace shahmat
