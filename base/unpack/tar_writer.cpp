#include "base/unpack/tar_writer.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "base/error.h"

namespace shahmat {

std::string tar_member(const std::string& name, std::string_view content) {
  // With room for its header, its padding, and the end that libarchive adds when it is freed.
  std::string bytes(content.size() + 2 * tar_end().size(), '\0');
  size_t used = 0;
  const std::shared_ptr<archive> writer(archive_write_new(), archive_write_free);
  const std::shared_ptr<archive_entry> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), std::ssize(content));
  if (archive_write_set_format_ustar(writer.get()) != ARCHIVE_OK ||
      archive_write_set_bytes_per_block(writer.get(), 0) != ARCHIVE_OK ||
      archive_write_open_memory(writer.get(), bytes.data(), bytes.size(), &used) != ARCHIVE_OK ||
      archive_write_header(writer.get(), entry.get()) != ARCHIVE_OK ||
      archive_write_data(writer.get(), content.data(), content.size()) != std::ssize(content) ||
      archive_write_finish_entry(writer.get()) != ARCHIVE_OK) {
    throw Error("libarchive could not add ", in_quotes(name), " to an archive");
  }
  return bytes.substr(0, used);
}

std::string tar_end() {
  std::string blocks(1024, '\0');
  return blocks;
}

}  // namespace shahmat
