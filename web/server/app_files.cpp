#include "web/server/app_files.h"

#include "base/unpack/archive_reader.h"

namespace shahmat::web {
namespace {

std::string type_of(const fs::path& name) {
  const std::map<std::string, std::string> types{{".html", "text/html; charset=utf-8"},
                                                 {".js", "text/javascript; charset=utf-8"},
                                                 {".css", "text/css; charset=utf-8"},
                                                 {".svg", "image/svg+xml"},
                                                 {".woff2", "font/woff2"}};
  const auto found = types.find(name.extension());
  return found != types.end() ? found->second : "text/plain; charset=utf-8";
}

}  // namespace

std::map<std::string, AppFile> app_files() {
  std::map<std::string, AppFile> files;
  const std::string_view archive = app_archive();
  if (archive.empty()) return files;
  ArchiveReader reader(prefixed_source(std::string(archive)), ArchiveReader::TarZip);
  while (const auto name = reader.next_member()) {
    const fs::path path = (fs::path("/") / *name).lexically_normal();
    files[path == "/index.html" ? "/" : path] = {
        read_up_to(std::bind_front(&ArchiveReader::read, &reader), archive.size()), type_of(path)};
  }
  return files;
}

}  // namespace shahmat::web
