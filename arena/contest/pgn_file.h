#pragma once

#include <fstream>
#include <span>

#include "base/output/destination.h"

namespace shahmat {

extern const OutputKind kPgnOutput;

// The file of --pgn, to which games are added. It may be a pipe or a device.
class PgnFile {
 public:
  // Throws InputError if it is one of the inputs, or holds something else.
  PgnFile(const fs::path& path, std::span<const fs::path> inputs);

  const fs::path& path() const { return path_; }
  uint64_t size() const { return stream_.is_open() ? 0 : size_or_zero(path_); }
  bool holds(const std::string& games) const;

  void append(std::string_view games);
  // Sees that the next game will stand apart from what is there.
  void end_last_game();
  // Appends what a kill has kept out of it, of pairs that were written from `start` on.
  void complete(std::span<const std::string_view> pairs, uint64_t start);
  // Gives the file a new name, which is returned, and begins an empty one.
  fs::path set_aside();

 private:
  std::string text_from(uint64_t offset) const;

  fs::path path_;
  std::ofstream stream_;  // held open, since closing a pipe ends its reader
};

}  // namespace shahmat
