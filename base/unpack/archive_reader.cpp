#include "base/unpack/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "base/archive/gzip.h"
#include "base/error.h"

namespace shahmat {
namespace {

// libarchive gives names in the thread's locale, and none that the locale cannot spell.
class Utf8Locale {
 public:
  Utf8Locale() {
    static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(before_); }

 private:
  locale_t before_;
};

}  // namespace

ArchiveReader::ArchiveReader(ByteSource source, Kinds kinds)
    : source_(std::move(source)),
      kinds_(kinds),
      chunk_(1 << 16, '\0'),
      archive_(archive_read_new(), archive_read_free) {
  if (!archive_) throw Error("libarchive could not start");
  if (kinds == TarZip) {
    archive_read_support_format_tar(archive_.get());
    archive_read_support_format_zip_streamable(archive_.get());
    archive_read_set_format_option(archive_.get(), "tar", "read_concatenated_archives", "1");
  } else {
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
  }
  archive_read_support_format_raw(archive_.get());
  archive_read_support_format_empty(archive_.get());

  const auto next_chunk = [](archive*, void* reader, const void** chunk) -> la_ssize_t {
    auto& self = *static_cast<ArchiveReader*>(reader);
    *chunk = self.chunk_.data();
    try {
      const size_t count = self.source_(self.chunk_.data(), self.chunk_.size());
      self.source_ended_ = count == 0;
      return static_cast<la_ssize_t>(count);
    } catch (...) {
      self.source_fault_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(archive_.get(), this, nullptr, next_chunk, nullptr) != ARCHIVE_OK) fail();
}

std::optional<std::string> ArchiveReader::next_member() {
  const Utf8Locale locale;
  while (true) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) {
      check_end();
      return std::nullopt;
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const char* name = archive_entry_pathname(entry);
    return is_archive() && name != nullptr ? name : "";
  }
}

size_t ArchiveReader::read(char* buffer, size_t size) {
  const la_ssize_t count = archive_read_data(archive_.get(), buffer, size);
  if (count < 0 || (count == 0 && source_fault_)) fail();
  return count;
}

bool ArchiveReader::is_archive() const {
  const int format = archive_format(archive_.get());
  return format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY;
}

void ArchiveReader::check_end() {
  if (source_fault_) fail();
  // libarchive accepts a tar archive that stops between members, without its closing blocks.
  if ((archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
      archive_filter_bytes(archive_.get(), 0) == archive_read_header_position(archive_.get())) {
    throw InputError("the archive is cut short");
  }
  // What is around the archive has its checksum at the end.
  while (!source_ended_) source_ended_ = source_(chunk_.data(), chunk_.size()) == 0;
}

void ArchiveReader::fail() const {
  if (source_fault_) std::rethrow_exception(source_fault_);
  const char* said = archive_error_string(archive_.get());
  const std::string reason(trim(said != nullptr ? said : ""));
  const auto mentions = [&](std::string_view words) {
    return lower_case(reason).find(words) != std::string::npos;
  };
  if (mentions("frame requires too much memory")) {
    throw InputError(
        "its zstd window is past the limit of 128 MB; pipe it through zstd -dc --long=31");
  }
  if (mentions("passphrase") || mentions("encrypted"))
    throw InputError("it has a password; unpack it first");
  if (mentions("unsupported")) throw InputError(reason, "; unpack it first");

  std::string subject = kinds_ == TarZip ? "the archive" : "its packed data";
  for (const char* packing : {"zstd", "bzip2", "xz"}) {
    const char* filter = archive_filter_name(archive_.get(), 0);
    if (mentions(packing) || (filter != nullptr && std::string_view(filter) == packing))
      subject = concat("its ", packing, " data");
  }
  // -5 is zlib's want of input.
  if (mentions("truncated") || mentions("no progress") || mentions("failed (-5)"))
    throw InputError(subject, " is cut short");
  throw InputError(subject, " is damaged", reason.empty() ? " or cut short" : " (" + reason + ")");
}

// Gzip is left to zlib, since libarchive does not compare its checksum.
ByteSource unpacked(ByteSource source) {
  const auto reader =
      std::make_shared<ArchiveReader>(gunzipped(std::move(source)), ArchiveReader::ZstdXzBzip2);
  if (!reader->next_member()) return prefixed_source("");
  return std::bind_front(&ArchiveReader::read, reader);
}

}  // namespace shahmat
