#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace shahmat {

namespace fs = std::filesystem;

// Of text that a user has given. Windows needs to be told that it is UTF-8.
fs::path path_of(std::string_view text);

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

// Fills the start of a buffer, and returns how much of it: 0 only at the end.
using ByteSource = std::function<size_t(char* buffer, size_t size)>;

// These throw InputError with the cause, and leave naming the file to the caller.
ByteSource file_source(const fs::path& path);
ByteSource standard_input();
// `size` bytes, or fewer at the end.
std::string read_up_to(const ByteSource& source, size_t size);
// All of it, and an InputError past `max_bytes`.
std::string read_all(const ByteSource& source, uint64_t max_bytes);
// `start`, then whatever `rest` has.
ByteSource prefixed_source(std::string start, ByteSource rest = {});

// Throws InputError if the file cannot be read or is longer than `max_bytes`.
std::string read_file(const fs::path& path, uint64_t max_bytes);

// As read_file, giving UTF-8 with no byte order mark. Reads UTF-16 and Latin-1 too; refuses binary
// files.
std::string read_text_file(const fs::path& path, uint64_t max_bytes);
std::string read_text(ByteSource source, uint64_t max_bytes);

// Sorted names, without hidden ones. A missing directory is empty.
std::vector<std::string> list_names(const fs::path& directory);

// The size of a file, or 0 if it is gone.
uint64_t size_or_zero(const fs::path& file);

}  // namespace shahmat
