#include "rundir/free_space.h"

#include "base/text.h"

namespace shahmat {

std::optional<std::string> shortage_of_space(const fs::path& folder, uint64_t needed) {
  // For the games that are written between two looks.
  constexpr uint64_t kSpareBytes = 64'000'000;
  std::error_code unknown;
  const fs::space_info space = fs::space(folder, unknown);
  // Some network file systems report no size at all.
  if (unknown || space.capacity == 0 || space.available >= needed + kSpareBytes)
    return std::nullopt;
  return concat("the disk is nearly full: ", folder.string(), " has ", space.available / 1'000'000,
                " MB left, and needs ", (needed + kSpareBytes) / 1'000'000,
                ". Free some space or move it, and run the command again. With --set "
                "run.disk_gb=N, a learner deletes its run's oldest games to stay under N GB");
}

}  // namespace shahmat
