#include "base/host/writing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/host/pinned_folder.h"
#include "base/host/temporary_files.h"

namespace shahmat {
namespace {

constexpr std::string_view kTemporarySuffix = ".tmp";

bool is_missing(const fs::path& folder) {
  return folder.has_relative_path() && ::access(folder.c_str(), F_OK) != 0 && errno == ENOENT;
}

[[noreturn]] void fail_to_write(const fs::path& path, int code) {
  if (code == ENOENT) {
    for (fs::path above = path.parent_path(); is_missing(above); above = above.parent_path())
      PinnedFolder::confirm_all_in(above);
  }
  if (code == ENOSPC || code == EDQUOT) {
    throw Error("cannot write ", path.string(), ": the disk is full (", describe_errno(code),
                "). What was saved before is whole: free some space and run the command again");
  }
  throw Error("cannot write ", path.string(), ": ", describe_errno(code));
}

// Returns 0 or an errno.
int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(written);
  }
  return 0;
}

// One level at a time, so that a pinned folder is not made again, whenever it goes.
void make_parent(const fs::path& path) {
  if (!is_missing(path.parent_path())) return;
  fs::path folder;
  for (const fs::path& name : path.parent_path()) {
    folder /= name;
    if (!is_missing(folder)) continue;
    PinnedFolder::confirm_all_in(folder);
    if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) fail_to_write(path, errno);
  }
}

fs::path directory_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// Makes a rename durable. Some network file systems refuse, and need no such step.
void sync_parent(const fs::path& path) {
  const Descriptor directory(::open(directory_of(path).c_str(), O_RDONLY | O_CLOEXEC));
  if (directory) ::fsync(directory.get());
}

// Not at every write, since listing a large shared directory is slow.
void clear_up_once(const fs::path& directory) {
  static std::mutex mutex;
  static std::set<fs::path> cleared;
  if (const std::scoped_lock lock(mutex); !cleared.insert(directory).second) return;
  remove_abandoned_files(directory);
}

}  // namespace

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)) {
  make_parent(path_);
  const fs::path directory = directory_of(path_);
  clear_up_once(directory);
  struct stat old{};
  const mode_t mode = ::stat(path_.c_str(), &old) == 0 ? old.st_mode & 0777 : 0666;
  // A file without a name goes with its writer. NFS has none, so there the next writer clears up.
  file_ = Descriptor(::open(directory.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode));
  if (file_) return;
  temporary_ = temporary_path_in(directory);
  file_ = Descriptor(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file_) fail_to_write(path_, errno);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (const int code = write_all(file_.get(), bytes); code != 0) fail_to_write(path_, code);
}

void AtomicFile::commit(Durability durability) {
  if (durability == Durability::Synced && ::fsync(file_.get()) != 0) fail_to_write(path_, errno);
  if (temporary_.empty()) {
    // Only renaming replaces a file in one step.
    temporary_ = temporary_path_in(directory_of(path_));
    const std::string unnamed = concat("/proc/self/fd/", file_.get());
    if (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      fail_to_write(path_, errno);
  }
  // NFS may report a full disk only on closing.
  if (::close(file_.release()) != 0 || ::rename(temporary_.c_str(), path_.c_str()) != 0)
    fail_to_write(path_, errno);
  temporary_.clear();
  if (durability == Durability::Synced) sync_parent(path_);
}

void write_atomically(const fs::path& path, std::string_view bytes, Durability durability) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit(durability);
}

void append_to_file(const fs::path& path, std::string_view bytes) {
  make_parent(path);
  const uint64_t size_before = size_or_zero(path);
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file) fail_to_write(path, errno);
  if (const int code = write_all(file.get(), bytes); code != 0) {
    std::error_code ignored;
    fs::resize_file(path, size_before, ignored);
    fail_to_write(path, code);
  }
}

bool claim_directory(const fs::path& path) {
  make_parent(path);
  if (::mkdir(path.c_str(), 0777) == 0) return true;
  if (errno != EEXIST) fail_to_write(path, errno);
  return false;
}

void remove_temporary_files(const fs::path& directory) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(directory, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && name.ends_with(kTemporarySuffix)) fs::remove(entry, ignored);
  }
}

}  // namespace shahmat
