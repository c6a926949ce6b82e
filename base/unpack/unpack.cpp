#include "base/unpack/unpack.h"

#include "base/archive/gzip.h"
#include "base/unpack/archive_reader.h"

namespace shahmat {

// Gzip is left to zlib, since libarchive does not compare its checksum.
ByteSource unpacked(ByteSource source) {
  const auto reader =
      std::make_shared<ArchiveReader>(gunzipped(std::move(source)), ArchiveReader::ZstdXzBzip2);
  if (!reader->next_member()) return prefixed_source("");
  return std::bind_front(&ArchiveReader::read, reader);
}

}  // namespace shahmat
