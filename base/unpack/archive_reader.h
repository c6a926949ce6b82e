#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "base/files.h"

struct archive;  // NOLINT(readability-identifier-naming)

namespace shahmat {

// libarchive, over a stream. Data of no kind that it looks for is one member with no name. All of
// it throws InputError for data that is damaged or cut short.
class ArchiveReader {
 public:
  enum Kinds : uint8_t { ZstdXzBzip2, TarZip };

  ArchiveReader(ByteSource source, Kinds kinds);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  // Goes to the next ordinary file, and gives its name; nothing at the end.
  std::optional<std::string> next_member();
  // From that member, as a ByteSource does.
  size_t read(char* buffer, size_t size);
  // Known once a member was asked for.
  bool is_archive() const;

 private:
  void check_end();
  [[noreturn]] void fail() const;

  ByteSource source_;
  Kinds kinds_;
  std::string chunk_;
  std::exception_ptr source_fault_;  // which must not pass through C
  bool source_ended_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

// Unpacks gzip, zstd, xz or bzip2 as it is read, told apart by content, and lets any other data
// through. This, or reading, throws InputError for data that is damaged or cut short.
ByteSource unpacked(ByteSource source);

}  // namespace shahmat
