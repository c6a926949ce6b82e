#pragma once

#include "base/files.h"
#include "base/text.h"

namespace shahmat {

struct InputFile {
  std::string place;      // for messages: the path, and the member of an archive
  std::string file_name;  // without its folders
  bool was_named;         // by the user, and not found in a directory or an archive
  std::string start;      // the first bytes of `content`
  ByteSource content;     // unpacked

  // Such as ".pgn", in either case, and also before a packer's suffix.
  bool has_suffix(std::string_view suffix) const;
};

// Visits a file or the members of a tar or zip archive, each as unpacked() gives it; every such
// file below a directory; or, for "-", standard input. `damaged` is given the place and the fault
// of each that could not be read, or for which `visit` threw InputError.
void visit_input_files(const fs::path& path, const std::function<void(const InputFile&)>& visit,
                       const Notify& damaged);
// The same, but the first fault ends it with an InputError.
void visit_input_files(const fs::path& path, const std::function<void(const InputFile&)>& visit);

}  // namespace shahmat
