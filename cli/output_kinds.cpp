#include "cli/output_kinds.h"

#include <unistd.h>

#include <algorithm>

#include "base/archive/gzip.h"
#include "base/archive/tar.h"
#include "base/error.h"
#include "base/sealed/sealed.h"
#include "base/unpack/archive_reader.h"
#include "nn/families/resnet/lc0/lc0_network.h"
#include "nn/v6/v6_games.h"

namespace shahmat::cli {
namespace {

constexpr size_t kTellingBytes = 1 << 16;

std::string start_of(const fs::path& file) { return read_up_to(file_source(file), kTellingBytes); }

bool holds_pgn(const fs::path& file) {
  const std::string start = start_of(file);
  for (const std::string_view line : split_lines(without_byte_order_mark(start))) {
    const std::string_view text = trim(line);
    if (text.empty() || text[0] == '%' || text[0] == ';') continue;
    // A kill may have cut the first tag short.
    if (std::string_view("[Event \"").starts_with(start)) return true;
    const std::string_view tag = text.substr(0, text.find('"'));
    return tag != text && tag.size() > 1 && tag[0] == '[' && tag[1] >= 'A' && tag[1] <= 'Z' &&
           split_words(tag).size() == 1;
  }
  return trim(start).empty();
}

bool holds_json_games(const fs::path& file) {
  const std::string start = start_of(file);
  return start.starts_with(R"({"id":")") && start.find(R"(,"targets":[)") != std::string::npos;
}

bool holds_v6(const fs::path& file) {
  const std::string start = read_up_to(gunzipped(file_source(file)), kTellingBytes);
  if (start == tar_end() || looks_like_lc0_records(start)) return true;
  ArchiveReader archive(prefixed_source(start), ArchiveReader::TarZip);
  return archive.next_member().value_or("").starts_with("training.");
}

bool holds_network(const fs::path& file) { return start_of(file).find("shahmat network") == 2; }

bool holds_lc0_network(const fs::path& file) {
  // Only reading it tells it from other gzip files.
  return looks_like_lc0_network(start_of(file)) &&
         !decode_lc0_network(read_file(file, kMaxSealedBytes)).tensors.empty();
}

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

const OutputKind kPgnOutput{"PGN as plain text", false, holds_pgn};
const OutputKind kJsonOutput{"games as JSON", false, holds_json_games};
const OutputKind kV6Output{"V6 records", true, holds_v6};
const OutputKind kNetworkOutput{"a Shahmat network", true, holds_network};
const OutputKind kLc0NetworkOutput{"an Lc0 network", true, holds_lc0_network};

bool is_stream(const fs::path& path) {
  return fs::is_fifo(path) || fs::is_character_file(path) || is_same_file(path, "/dev/stdout");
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

}  // namespace shahmat::cli
