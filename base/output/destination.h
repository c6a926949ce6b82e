#pragma once

#include <span>

#include "base/files.h"

namespace shahmat {

// What a command writes, and how to know an existing file for the same.
struct OutputKind {
  std::string_view name;
  bool is_binary;
  bool (*is_in)(const fs::path& file);
};

// As much of a file as tells its kind.
constexpr size_t kTellingBytes = 1 << 16;
std::string start_of(const fs::path& file);

// Where output for `path` may go: itself if it is a pipe or a device, or else the end of its links.
// Throws InputError if that is one of the command's inputs, or holds something of another kind.
fs::path checked_destination(const fs::path& path, const OutputKind& kind,
                             std::span<const fs::path> inputs);

// A pipe or a device, or the file that standard output is directed to: written as it is, in order.
bool is_stream(const fs::path& path);

}  // namespace shahmat
