#include "arena/contest/pgn_file.h"

#include "base/error.h"
#include "base/host/writing.h"

namespace shahmat {
namespace {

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

}  // namespace

const OutputKind kPgnOutput{"PGN as plain text", false, holds_pgn};

PgnFile::PgnFile(const fs::path& path, std::span<const fs::path> inputs)
    : path_(checked_destination(path, kPgnOutput, inputs)) {
  if (is_stream(path_)) stream_.open(path_, std::ios::app);
  append("");
}

std::string PgnFile::text_from(uint64_t offset) const {
  if (stream_.is_open()) return "";
  std::ifstream file(path_, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(offset));
  return {std::istreambuf_iterator<char>(file), {}};
}

bool PgnFile::holds(const std::string& games) const {
  return !games.empty() && text_from(0).find(games) != std::string::npos;
}

void PgnFile::append(std::string_view games) {
  if (!stream_.is_open()) {
    append_to_file(path_, games);
    return;
  }
  stream_.clear();  // so that errno is of this write, and not of another thread's
  if (!(stream_ << games << std::flush))
    throw Error("cannot write to ", path_.string(), ": ", describe_errno());
}

void PgnFile::end_last_game() {
  if (size() >= 2 && text_from(size() - 2) != "\n\n") append("\n\n");
}

void PgnFile::complete(std::span<const std::string_view> pairs, uint64_t start) {
  if (stream_.is_open() || pairs.empty()) return;
  std::string present = text_from(start);
  // The file has been edited or replaced, so the games may be anywhere in it.
  if (!present.starts_with(pairs[0])) present = text_from(0);
  size_t at = 0;
  for (const std::string_view pair : pairs) {
    size_t found = present.find(pair, at);
    if (found == std::string::npos) found = present.find(pair);
    if (found != std::string::npos) {
      at = found + pair.size();
      continue;
    }
    size_t written = std::min(present.size() - at, pair.size());
    while (!present.ends_with(pair.substr(0, written))) --written;
    append(pair.substr(written));
    at = (present += pair.substr(written)).size();
  }
}

fs::path PgnFile::set_aside() {
  for (int number = 1;; ++number) {
    fs::path aside = path_;
    aside.replace_extension(concat(number, path_.extension().string()));
    if (fs::exists(fs::symlink_status(aside))) continue;
    fs::rename(path_, aside);
    append("");
    return aside;
  }
}

}  // namespace shahmat
