#include "base/decoding.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text_source.h"

namespace shahmat {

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

}  // namespace shahmat
