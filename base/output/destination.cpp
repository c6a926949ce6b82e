#include "base/output/destination.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"

namespace shahmat {
namespace {

bool holds(const fs::path& file, const OutputKind& kind) {
  try {
    return kind.is_in(file);
  } catch (const InputError&) {
    return false;
  }
}

// Unlike fs::canonical, this also follows a link to a file that is still to be made.
fs::path end_of_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

}  // namespace

std::string start_of(const fs::path& file) { return read_up_to(file_source(file), kTellingBytes); }

bool is_stream(const fs::path& path) {
  std::error_code unreadable;
  const fs::file_status status = fs::status(path, unreadable);
  return fs::is_fifo(status) || fs::is_character_file(status) || is_same_file(path, "/dev/stdout");
}

fs::path checked_destination(const fs::path& path, const OutputKind& kind,
                             std::span<const fs::path> inputs) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(path.string(), ' ', reason, ", and is left as it is: name another file");
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw InputError(path.string(), ": ", error.message());
  if (!path.has_filename() || fs::is_directory(status)) refuse("names a directory");
  if (!fs::exists(status)) return end_of_links(path);
  if (std::ranges::any_of(inputs, std::bind_front(is_same_file, path)))
    refuse("is an input of this command");
  if (is_stream(path)) return path;
  if (!fs::is_regular_file(status)) refuse("is a disk or a socket");
  if (::access(path.c_str(), R_OK | W_OK) != 0) refuse("is protected");
  if (fs::file_size(path) > 0 && !holds(path, kind))
    refuse(concat("holds something other than ", kind.name));
  return end_of_links(path);
}

}  // namespace shahmat
