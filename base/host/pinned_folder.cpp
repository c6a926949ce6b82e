#include "base/host/pinned_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <mutex>

#include "base/error.h"

namespace shahmat {

struct PinnedFolder::Pin {
  fs::path path;
  Descriptor folder;  // held open, so that no other folder can get its number

  static inline std::mutex mutex;
  static inline std::vector<std::weak_ptr<const Pin>> all;

  void confirm() const {
    struct stat now{};
    struct stat pinned{};
    if (::stat(path.c_str(), &now) == 0 && ::fstat(folder.get(), &pinned) == 0) {
      if (now.st_dev == pinned.st_dev && now.st_ino == pinned.st_ino) return;
    } else if (errno != ENOENT && errno != ENOTDIR && errno != ESTALE) {
      return;  // any other failure is for the next write to report
    }
    throw Error(
        path.string(), " has been moved or deleted while in use, so this process stops. ",
        "A run that was moved goes on from its last checkpoint, with its new path as --run");
  }
};

PinnedFolder::PinnedFolder(const fs::path& path)
    : pin_(std::make_shared<Pin>(
          Pin{path, Descriptor(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC))})) {
  const std::scoped_lock lock(Pin::mutex);
  std::erase_if(Pin::all, [](const auto& pin) { return pin.expired(); });
  Pin::all.push_back(pin_);
}

void PinnedFolder::confirm() const { pin_->confirm(); }

void PinnedFolder::confirm_all_in(const fs::path& folder) {
  const std::scoped_lock lock(Pin::mutex);
  for (const auto& each : Pin::all) {
    const auto pin = each.lock();
    if (pin && std::ranges::mismatch(folder, pin->path).in1 == folder.end()) pin->confirm();
  }
}

}  // namespace shahmat
