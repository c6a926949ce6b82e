#pragma once

#include <fstream>
#include <optional>
#include <stop_token>
#include <string>

#include "base/host/writing.h"
#include "base/output/destination.h"

namespace shahmat {

// Where an export goes: standard output, a pipe or a device, or a file that appears whole or not at
// all.
class Output {
 public:
  // Throws InputError as checked_destination does, and rather than send binary data to a terminal.
  Output(const std::optional<std::string>& path, const OutputKind& kind,
         std::span<const fs::path> inputs, std::stop_token stop);

  // With a file, these throw Error after the stop, so that its unfinished part is cleared away.
  void write(std::string_view bytes);
  void finish(Durability durability = Durability::Synced);

 private:
  void check_stream();

  std::stop_token stop_;
  fs::path path_;
  std::optional<AtomicFile> file_;
  std::ofstream device_;
  std::ostream* stream_;
};

}  // namespace shahmat
