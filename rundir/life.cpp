#include "rundir/life.h"

#include <fcntl.h>
#include <unistd.h>

#include <cmath>

#include "base/host/system.h"
#include "base/host/temporary_files.h"
#include "base/text.h"

namespace shahmat {

FileClock::FileClock(const fs::path& directory) : now_(fs::file_time_type::clock::now()) {
  const fs::path probe = temporary_path_in(directory);
  if (!Descriptor(::open(probe.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666))) return;
  std::error_code error;
  if (const auto stamp = fs::last_write_time(probe, error); !error) now_ = stamp;
  ::unlink(probe.c_str());
}

double FileClock::age_of(const fs::path& file) const {
  // Opening makes NFS fetch the file's times anew.
  const Descriptor fresh(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::error_code missing;
  const auto changed = fs::last_write_time(file, missing);
  if (missing) return INFINITY;
  return std::max(0.0, std::chrono::duration<double>(now_ - changed).count());
}

bool Sighting::shows_life(double patience) const {
  if (stopped() || silent_seconds > patience) return false;
  return state.value("host", "") != host_name() ||
         fs::exists(concat("/proc/", state.value("pid", 0)));
}

}  // namespace shahmat
