#include "base/unpack/input_files.h"

#include "base/error.h"
#include "base/unpack/archive_reader.h"

namespace shahmat {
namespace {

constexpr size_t kStartBytes = 512;
// An archive can hold itself.
constexpr int kMaxArchiveDepth = 4;

struct Origin {
  bool was_named = false;
  int archives_around = 0;
};

struct Walk {
  const std::function<void(const InputFile&)>& visit;
  const Notify& damaged;

  // `file` is the path on the disk or in the archive.
  void read(const std::string& place, const fs::path& file, const std::function<ByteSource()>& open,
            Origin origin) const {
    try {
      ArchiveReader reader(unpacked(open()), ArchiveReader::TarZip);
      const ByteSource content = std::bind_front(&ArchiveReader::read, &reader);
      auto member = reader.next_member();
      if (!reader.is_archive()) {
        const ByteSource rest = member ? content : prefixed_source("");
        const std::string start = read_up_to(rest, kStartBytes);
        visit({place, file.filename(), origin.was_named, start, prefixed_source(start, rest)});
        return;
      }
      if (origin.archives_around == kMaxArchiveDepth)
        throw InputError("archives are nested past the limit of ", kMaxArchiveDepth);
      for (; member; member = reader.next_member()) {
        // macOS adds one of these for each file.
        if (fs::path(*member).filename().native().starts_with("._")) continue;
        read(concat(place, ": ", in_quotes(*member)), *member, [&] { return ByteSource(content); },
             {.archives_around = origin.archives_around + 1});
      }
    } catch (const InputError& error) {
      damaged(concat(place, ": ", error.what()));
    }
  }

  void read_path(const fs::path& path, Origin origin) const {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      read(path, path, [&] { return file_source(path); }, origin);
      return;
    }
    if (const fs::directory_iterator listing(path, error); error)
      damaged(concat(path.string(), ": ", error.message()));
    for (const std::string& name : list_names(path)) read_path(path / name, {});
  }
};

}  // namespace

bool InputFile::has_suffix(std::string_view suffix) const {
  return (lower_case(file_name) + '.').find(concat(suffix, '.')) != std::string::npos;
}

void visit_input_files(const fs::path& path, const std::function<void(const InputFile&)>& visit,
                       const Notify& damaged) {
  const Walk walk{visit, damaged};
  if (path == "-") {
    walk.read("standard input", {}, standard_input, {.was_named = true});
  } else {
    walk.read_path(path, {.was_named = true});
  }
}

void visit_input_files(const fs::path& path, const std::function<void(const InputFile&)>& visit) {
  std::string first;
  // The archives around a bad member are reported in turn, and would repeat its place.
  visit_input_files(path, visit, [&](const std::string& reason) {
    if (first.empty()) first = reason;
    throw InputError(first);
  });
}

}  // namespace shahmat
