#include "base/unpack/input_files.h"

#include "base/archive/tar.h"
#include "base/error.h"
#include "base/unpack/unpack.h"

namespace shahmat {
namespace {

enum class Origin : uint8_t { Named, InDirectory, InArchive };

struct Walk {
  const std::function<void(const InputFile&)>& visit;
  const Notify& damaged;

  // `file` is the path on the disk or in the archive.
  void read(const std::string& place, const fs::path& file, const std::function<ByteSource()>& open,
            Origin origin) const {
    try {
      const ByteSource rest = unpacked(open());
      const std::string start = read_up_to(rest, kTarBlock);
      const ByteSource whole = prefixed_source(start, rest);
      if (origin != Origin::InArchive && is_tar_header(start)) {
        read_tar(whole, [&](const std::string& member, const ByteSource& content) {
          read(
              concat(place, ": ", in_quotes(member)), member, [&] { return content; },
              Origin::InArchive);
        });
      } else {
        visit({place, file.filename(), origin == Origin::Named, start, whole});
      }
    } catch (const InputError& error) {
      damaged(concat(place, ": ", error.what()));
    }
  }

  void read_path(const fs::path& path, Origin origin) const {
    if (!fs::is_directory(path)) {
      read(path, path, [&] { return file_source(path); }, origin);
      return;
    }
    for (const std::string& name : list_names(path)) read_path(path / name, Origin::InDirectory);
  }
};

}  // namespace

void visit_input_files(const fs::path& path, const std::function<void(const InputFile&)>& visit,
                       const Notify& damaged) {
  const Walk walk{visit, damaged};
  if (path == "-") {
    walk.read("standard input", {}, standard_input, Origin::Named);
  } else {
    walk.read_path(path, Origin::Named);
  }
}

}  // namespace shahmat
