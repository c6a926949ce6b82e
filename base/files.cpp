#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <utility>

#include "base/decoding.h"
#include "base/error.h"

namespace shahmat {
namespace {

int open_to_read(const fs::path& path) {
#ifdef _WIN32
  return ::_wopen(path.c_str(), O_RDONLY | O_BINARY);
#else
  return ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
#endif
}

size_t read_some(int descriptor, char* buffer, size_t size) {
  while (true) {
    const ssize_t count = ::read(descriptor, buffer, size);
    if (count >= 0) return count;
    if (errno != EINTR) throw InputError(describe_errno());
  }
}

[[noreturn]] void refuse_size(uint64_t max_bytes) {
  throw InputError("larger than the limit of ", max_bytes >> 20, " MB");
}

}  // namespace

fs::path path_of(std::string_view text) {
#ifdef _WIN32
  const std::string utf8 = as_utf8(text);
  return std::u8string(utf8.begin(), utf8.end());
#else
  return text;
#endif
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

ByteSource file_source(const fs::path& path) {
  const auto file = std::make_shared<Descriptor>(open_to_read(path));
  if (!*file) throw InputError(describe_errno());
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

std::string read_all(const ByteSource& source, uint64_t max_bytes) {
  std::string bytes = read_up_to(source, max_bytes);
  if (bytes.size() == max_bytes && !read_up_to(source, 1).empty()) refuse_size(max_bytes);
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

std::vector<std::string> list_names(const fs::path& directory) {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(directory, missing)) {
    std::string name = entry.path().filename().string();
    if (!name.starts_with('.')) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

uint64_t size_or_zero(const fs::path& file) {
  std::error_code error;
  const uint64_t size = fs::file_size(file, error);
  return error ? 0 : size;
}

}  // namespace shahmat
