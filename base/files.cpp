#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "base/decoding.h"
#include "base/error.h"
#include "base/pinned_folder.h"
#include "base/temporary_files.h"
#include "base/text_source.h"

namespace shahmat {
namespace {

constexpr std::string_view kTemporarySuffix = ".tmp";

std::string describe(int code) { return std::generic_category().message(code); }

bool is_missing(const fs::path& folder) {
  return folder.has_relative_path() && ::access(folder.c_str(), F_OK) != 0 && errno == ENOENT;
}

[[noreturn]] void fail_to_write(const fs::path& path, int code) {
  if (code == ENOENT) {
    for (fs::path above = path.parent_path(); is_missing(above); above = above.parent_path())
      PinnedFolder::confirm_all_in(above);
  }
  if (code == ENOSPC || code == EDQUOT) {
    throw Error("cannot write ", path.string(), ": the disk is full (", describe(code),
                "). What was saved before is whole: free some space and run the command again");
  }
  throw Error("cannot write ", path.string(), ": ", describe(code));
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

size_t read_some(int descriptor, char* buffer, size_t size) {
  while (true) {
    const ssize_t count = ::read(descriptor, buffer, size);
    if (count >= 0) return count;
    if (errno != EINTR) throw InputError(describe(errno));
  }
}

[[noreturn]] void refuse_size(uint64_t max_bytes) {
  throw InputError("larger than the limit of ", max_bytes >> 20, " MB");
}

std::string read_all(const ByteSource& source, uint64_t max_bytes) {
  std::string bytes = read_up_to(source, max_bytes);
  if (bytes.size() == max_bytes && !read_up_to(source, 1).empty()) refuse_size(max_bytes);
  return bytes;
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

ByteSource file_source(const fs::path& path) {
  const auto file = std::make_shared<Descriptor>(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!*file) throw InputError(describe(errno));
  return [file](char* buffer, size_t size) { return read_some(file->get(), buffer, size); };
}

ByteSource standard_input() { return std::bind_front(read_some, STDIN_FILENO); }

std::string read_up_to(const ByteSource& source, size_t size) {
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  while (bytes.size() < size) {
    const size_t count = source(buffer.data(), std::min(buffer.size(), size - bytes.size()));
    if (count == 0) break;
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

ByteSource prefixed_source(std::string start, ByteSource rest) {
  return [start = std::move(start), rest = std::move(rest), used = std::make_shared<size_t>(0)](
             char* buffer, size_t size) {
    const size_t count = start.copy(buffer, size, *used);
    *used += count;
    return count > 0 || !rest ? count : rest(buffer, size);
  };
}

std::string read_file(const fs::path& path, uint64_t max_bytes) {
  return naming(path.string(), [&] {
    if (size_or_zero(path) > max_bytes) refuse_size(max_bytes);
    return read_all(file_source(path), max_bytes);
  });
}

std::string read_text_file(const fs::path& path, uint64_t max_bytes) {
  return naming(path.string(), [&] { return read_text(file_source(path), max_bytes); });
}

std::string read_text(ByteSource source, uint64_t max_bytes) {
  const std::string text = read_all(text_source(std::move(source)), max_bytes);
  if (text.find('\0') != std::string::npos) throw InputError("not a text file");
  // By lines, since files of both encodings may have been joined.
  std::string converted;
  for (const std::string_view line : split(without_byte_order_mark(text), '\n'))
    converted.append(as_utf8(line)) += '\n';
  converted.pop_back();
  return converted;
}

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

std::vector<std::string> list_names(const fs::path& directory) {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(directory, missing)) {
    std::string name = entry.path().filename();
    if (!name.starts_with('.')) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

void remove_temporary_files(const fs::path& directory) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(directory, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') && name.ends_with(kTemporarySuffix)) fs::remove(entry, ignored);
  }
}

uint64_t size_or_zero(const fs::path& file) {
  std::error_code error;
  const uint64_t size = fs::file_size(file, error);
  return error ? 0 : size;
}

}  // namespace shahmat
