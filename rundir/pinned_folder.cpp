#include "rundir/pinned_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"

namespace shahmat {

PinnedFolder::PinnedFolder(fs::path path)
    : path_(std::move(path)), folder_(::open(path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {}

void PinnedFolder::confirm() const {
  struct stat now{};
  struct stat pinned{};
  if (::stat(path_.c_str(), &now) == 0 && ::fstat(folder_.get(), &pinned) == 0) {
    if (now.st_dev == pinned.st_dev && now.st_ino == pinned.st_ino) return;
  } else if (errno != ENOENT && errno != ENOTDIR && errno != ESTALE) {
    return;  // any other failure is for the next write to report
  }
  throw Error(path_.string(), " has been moved or deleted while in use, so this process stops. ",
              "A run that was moved goes on from its last checkpoint, with its new path as --run");
}

}  // namespace shahmat
